"""Finds kernels without running any."""

import importlib
from collections.abc import Iterable
from typing import NamedTuple

from engine.kernels.jit.lazy import LazyKernel
from engine.kernels.jit.sources import kernel_modules


class Listed(NamedTuple):
    """A kernel, and where another process can find it."""

    kernel: LazyKernel
    module: str
    attribute: str


def find_kernels(packages: Iterable[str]) -> list[Listed]:
    """Each kernel of these modules and packages once. The modules that make one are imported."""
    found: dict[LazyKernel, Listed] = {}
    for package in packages:
        for module in kernel_modules(package):
            for attribute, value in vars(importlib.import_module(module)).items():
                if isinstance(value, LazyKernel):
                    found.setdefault(value, Listed(value, module, attribute))
    return list(found.values())
