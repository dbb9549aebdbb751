"""The kinds of processor and system that machine code is made for."""

import functools
from typing import Any, NamedTuple

import llvmlite.binding as llvm


class Target(NamedTuple):
    triple: str
    """LLVM's name for the architecture and the system, such as `x86_64-unknown-linux-gnu`."""
    cpu: str
    features: str = ""
    in_memory: bool = False
    """Whether the code is to be loaded straight into this process, and not linked into a library."""

    def machine(self) -> Any:
        """A new LLVM target machine. For code in memory it has the settings of numba's own."""
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        target = llvm.Target.from_triple(self.triple)
        if self.in_memory:
            relocation = "static" if target.name.startswith("x86") else "default"
            return target.create_target_machine(self.cpu, self.features, 3, relocation, "jitdefault", jit=True)
        return target.create_target_machine(self.cpu, self.features, 3, "pic", "default")


@functools.cache
def this_process() -> Target:
    """Code for this very processor."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system.
        features = ""
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features, in_memory=True)
