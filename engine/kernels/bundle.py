"""Named arrays and numbers that Python and kernels share by reference.

numba passes a tuple by value, seven words an array, at every call. A world has some fifty arrays, so tuples would
slow each call, each tick and the first compilation. A bundle keeps its arrays' addresses and its numbers in one block
of memory and is passed as one pointer. Unlike a jitclass, it can be cached.
"""

import dataclasses
import typing
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

NUMBER_TYPES = (int, float, bool)


class Slot(NamedTuple):
    """Where a field lies in its bundle's block of 64-bit words."""

    annotation: Any
    word: int
    """The first word. An array takes its address and then its shape; all else takes one word."""


def array_layout(annotation: Any) -> tuple[np.dtype[Any], int] | None:
    """The item type and the number of dimensions of an annotation such as `Floats`; None if it is not an array's."""
    if typing.get_origin(annotation) is not typing.Annotated:
        return None
    item_type, dimensions = annotation.__metadata__
    return np.dtype(item_type), dimensions


class _Number:
    def __init__(self, word: int, kind: type) -> None:
        self._word = word
        self._kind = kind
        self._view = "_floats" if kind is float else "_words"

    def __get__(self, bundle: Any, _owner: type) -> Any:
        return self._kind(getattr(bundle, self._view)[self._word])

    def __set__(self, bundle: Any, value: Any) -> None:
        getattr(bundle, self._view)[self._word] = self._kind(value)


class _Reference:
    """Has no `__get__`, so that reading finds the value in the instance at full speed."""

    def __init__(self, name: str, word: int, kind: Any, dimensions: int) -> None:
        self._name = name
        self._word = word
        self._kind = kind
        self._dimensions = dimensions

    def __set__(self, bundle: Any, value: Any) -> None:
        if self._dimensions == 0:
            if type(value) is not self._kind:
                raise TypeError(f"{self._name} must be a {self._kind.__name__}")
            bundle._words[self._word] = value._address
        else:
            if value.dtype != self._kind or value.ndim != self._dimensions or not value.flags.c_contiguous:
                raise TypeError(f"{self._name} must be a contiguous {self._dimensions}-D array of {self._kind}")
            for word, number in enumerate((value.ctypes.data, *value.shape), self._word):
                bundle._words[word] = number
        bundle.__dict__[self._name] = value


def _descriptor(name: str, annotation: Any, word: int) -> tuple[_Number | _Reference, int]:
    """What keeps a field and the block in step, and the field's size in words."""
    if annotation in NUMBER_TYPES:
        return _Number(word, annotation), 1
    if layout := array_layout(annotation):
        dtype, dimensions = layout
        return _Reference(name, word, dtype, dimensions), 1 + dimensions
    return _Reference(name, word, annotation, 0), 1


@typing.dataclass_transform(eq_default=False)
class Bundle:
    """Subclass it like a dataclass. A field is an int, a float, a bool, a bundle, or an array type such as `Floats`.

    Kernels can change the numbers and the arrays' items. Only Python can make a bundle or replace one of its arrays.
    """

    _slots: ClassVar[dict[str, Slot]]
    _type_name: ClassVar[str]
    _size: ClassVar[int]
    transient: ClassVar[tuple[str, ...]] = ()
    """Fields that a snapshot leaves out: scratch, and what never changes."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(eq=False, repr=False)(cls)
        cls._type_name = f"{cls.__module__}.{cls.__qualname__}"
        cls._slots = {}
        cls._size = 0
        for name, annotation in cls.__annotations__.items():
            descriptor, size = _descriptor(name, annotation, cls._size)
            cls._slots[name] = Slot(annotation, cls._size)
            setattr(cls, name, descriptor)
            cls._size += size

    def __new__(cls, *_values: Any, **_named: Any) -> typing.Self:
        bundle = super().__new__(cls)
        block = np.zeros(cls._size, np.int64)
        bundle.__dict__.update(_address=block.ctypes.data, _words=block.data, _floats=block.view(np.float64).data)
        # A kernel asks for the address under the name of the type that it expects, so one look-up also checks the type.
        bundle.__dict__[cls._type_name] = bundle.__dict__["_address"]
        return bundle

    @classmethod
    def zeros(cls, rows: int, **given: Any) -> typing.Self:
        """A bundle in which each array that is not `given` holds this many zeros."""
        for name, slot in cls._slots.items():
            if name not in given and (layout := array_layout(slot.annotation)):
                given[name] = np.zeros(rows, layout[0])
        return cls(**given)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(value for _, value in self.fields())

    def fields(self) -> Iterator[tuple[str, Any]]:
        """Each field's name and value."""
        return ((name, getattr(self, name)) for name in self._slots)
