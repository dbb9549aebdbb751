"""The systems that wheels are made for."""

import platform
import sys
from typing import NamedTuple

from engine.kernels.jit.target import Target


class System(NamedTuple):
    family: str
    """linux, windows or macos."""
    processor: str
    wheel_tag: str
    target: Target
    zig_target: str

    @property
    def name(self) -> str:
        return f"{self.family}-{self.processor}"


_X86 = "x86-64-v2"
"""Any processor since about 2009, and the least that numpy itself needs. It can round a number in one instruction."""

LINUX_X86 = System(
    "linux", "x86_64", "manylinux_2_28_x86_64", Target("x86_64-unknown-linux-gnu", _X86), "x86_64-linux-gnu.2.28"
)
LINUX_ARM = System(
    "linux",
    "aarch64",
    "manylinux_2_28_aarch64",
    Target("aarch64-unknown-linux-gnu", "generic"),
    "aarch64-linux-gnu.2.28",
)
WINDOWS = System("windows", "x86_64", "win_amd64", Target("x86_64-pc-windows-msvc", _X86), "x86_64-windows")
MACOS = System(
    "macos", "arm64", "macosx_11_0_arm64", Target("arm64-apple-macosx11.0.0", "apple-m1"), "aarch64-macos.11.0"
)

SYSTEMS = {system.name: system for system in (LINUX_X86, LINUX_ARM, WINDOWS, MACOS)}


def this_system() -> System:
    family = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = f"{family}-{platform.machine().lower().replace('amd64', 'x86_64')}"
    if name not in SYSTEMS:
        sys.exit(f"Nothing is built for {name}, only for {', '.join(SYSTEMS)}. Install Breachline from source there.")
    return SYSTEMS[name]
