"""Pictures that the build has drawn ahead of time, so that the first screen need not wait for them.

A wheel has a file of them beside this module. A clone has none, and any picture that is not in it is simply drawn.
"""

import contextlib
import functools
import gzip
import pickle
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from pathlib import Path
from typing import ParamSpec, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

FILE = Path(__file__).with_suffix(".pickle.gz")

_Arguments = ParamSpec("_Arguments")
_Picture = TypeVar("_Picture", Image.Image, NDArray[np.uint8])
_Pixels: TypeAlias = tuple[tuple[int, ...], bytes]
"""A shape and its bytes, which any version of numpy can read."""
_recordings: list[dict[str, _Pixels]] = []


@functools.cache
def _stored() -> Mapping[str, _Pixels]:
    return pickle.loads(gzip.decompress(FILE.read_bytes())) if FILE.exists() else {}


def predrawn(draw: Callable[_Arguments, _Picture]) -> Callable[_Arguments, _Picture]:
    """Look a picture up before drawing it. `draw` must be pure, and give an RGBA image or an array of its pixels."""
    gives_an_image = draw.__annotations__["return"] is Image.Image

    @functools.wraps(draw)
    def look_up_or_draw(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Picture:
        plain = tuple(each.value if isinstance(each, IntEnum) else each for each in arguments)
        name = f"{draw.__name__}{plain}{options or ''}"
        if name in _stored():
            shape, data = _stored()[name]
            pixels = np.frombuffer(data, np.uint8).reshape(shape)
            return cast(_Picture, Image.fromarray(pixels) if gives_an_image else pixels)
        picture = draw(*arguments, **options)
        for recording in _recordings:
            recording[name] = np.asarray(picture).shape, picture.tobytes()
        return picture

    return look_up_or_draw


@contextlib.contextmanager
def recording(file: Path) -> Iterator[None]:
    """Save every picture that is drawn inside this. Those that this process has drawn before are not drawn again."""
    pictures: dict[str, _Pixels] = {}
    _recordings.append(pictures)
    try:
        yield
    finally:
        _recordings.pop()
    file.write_bytes(gzip.compress(pickle.dumps(pictures), mtime=0))
