"""The decorators that mark code to be compiled. They compile nothing, and do not import numba.

Compiled code never allocates. Its callers own every buffer, so it is built without numba's reference counting,
which would otherwise cost an atomic operation for each array of each tuple at each call.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from engine.kernels.extension import EXTENSION
from engine.kernels.registry import FUNCTIONS, Function

_Python = TypeVar("_Python", bound=Callable[..., Any])


def kernel(python: _Python) -> _Python:
    """A compiled function that Python calls, with arguments by position. It releases the GIL.

    Its annotations are its signature. An argument is an `int`, a `float`, a `bool`, a bundle, an array type such as
    `Floats`, or a tuple of those. It returns nothing, a number or a tuple of numbers.
    """
    function = Function(python)
    compiled = getattr(EXTENSION, function.symbol, None)
    if compiled is None:
        from engine.kernels.jit.lazy import LazyKernel  # A wheel has no such module, and needs none.

        compiled = LazyKernel(function)
    FUNCTIONS[compiled] = function
    return cast(_Python, compiled)


def helper(python: _Python) -> _Python:
    """A function that is compiled into the kernels that call it. Called from Python, it runs as plain Python."""
    FUNCTIONS[python] = Function(python)
    return python


def inlined(python: _Python) -> _Python:
    """A `helper` on a hot path, where a call would copy its tuples of arrays."""
    FUNCTIONS[python] = Function(python, inline=True)
    return python
