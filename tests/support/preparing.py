"""For tests that run in a new process, in which no kernel has been loaded yet."""

import os
import sys

from engine.kernels.extension import EXTENSION
from engine.kernels.preparation import prepare


def forbid_late_kernels():
    """From now on, calling a kernel that has not been prepared ends the process, whichever thread does it."""
    if EXTENSION:
        return
    from engine.kernels.jit import lazy

    def refuse(kernel):
        print(f"{kernel.function.name} was not prepared", file=sys.stderr, flush=True)
        os._exit(3)

    def load_from_cache(kernel, original=lazy.LazyKernel.load_from_cache):
        if sys._getframe(1).f_code.co_name == "_load_and_call" and not kernel.loaded:
            refuse(kernel)
        return original(kernel)

    lazy.LazyKernel.load_from_cache = load_from_cache


def prepare_only(*packages):
    prepare(*packages).wait()
    forbid_late_kernels()
