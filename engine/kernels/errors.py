"""The exceptions of compiled code. A kernel's entry calls the two functions here by name."""

import pickle
from typing import NoReturn


class CompileError(RuntimeError):
    """A kernel could not be compiled in the background. The message has the compiler's own."""


def refuse_call(kernel: str, reason: str) -> NoReturn:
    """The arguments do not fit the kernel's annotations."""
    raise TypeError(f"{kernel}: {reason}")


def raise_pickled(pickled: bytes) -> NoReturn:
    """The kernel raised an exception, which numba had stored in its code."""
    exception, arguments, _place = pickle.loads(pickled)
    raise exception(*arguments)
