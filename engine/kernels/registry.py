"""The functions that can be compiled. The decorators list them here, and the compiler reads the list."""

from collections.abc import Callable
from typing import Any

OWN_PACKAGES = ("engine", "game")
"""The packages whose kernels are cached, and built into the extension."""


class Function:
    """A kernel or a helper."""

    def __init__(self, python: Callable[..., Any], inline: bool = False) -> None:
        self.python = python
        self.inline = inline
        self.module = python.__module__
        self.name = f"{self.module}.{python.__qualname__}"

    @property
    def symbol(self) -> str:
        """What a kernel is called in machine code and in the extension."""
        return self.name.replace(".", "__")

    @property
    def is_own(self) -> bool:
        return self.module.partition(".")[0] in OWN_PACKAGES

    @property
    def size(self) -> int:
        """The bytes of its Python code. The time to compile it is about in proportion."""
        return len(self.python.__code__.co_code)

    def with_callees(self) -> list["Function"]:
        """Itself, and the kernels and helpers that it calls at any depth."""
        functions = [self]
        for function in functions:
            for name in function.python.__code__.co_names:
                value = function.python.__globals__.get(name)
                callee = FUNCTIONS.get(value) if callable(value) else None
                if callee and callee not in functions:
                    functions.append(callee)
        return functions


FUNCTIONS: dict[object, Function] = {}
"""By what the decorator returned, since that is what compiled code finds under a function's name."""
