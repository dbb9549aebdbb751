"""A planner's faults, in words fit to show."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path


class PlannerError(ValueError):
    """A planner gave an order that breaks a rule, or raised an exception."""


@contextlib.contextmanager
def blamed_on(culprit: str, unless: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Turn an exception, or a call of `sys.exit`, into a `PlannerError` that says whose it is and where it arose."""
    try:
        yield
    except unless:
        raise
    except PlannerError as error:
        raise PlannerError(f"{culprit}: {error}") from error
    except (Exception, SystemExit) as error:
        raise PlannerError(f"{culprit}: {described(error)}") from error


def described(error: BaseException) -> str:
    """An exception with its place: the last line reached in the first file that is not the engine's or Python's."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = next((frame.filename for frame in frames if not _is_ours(frame.filename)), None)
    frame = next((frame for frame in reversed(frames) if frame.filename == theirs), None)
    return f"{type(error).__name__}: {error}" + (f" at {frame.filename}, line {frame.lineno}" if frame else "")


def _is_ours(filename: str) -> bool:
    path = Path(filename)
    python = Path(contextlib.__file__).parent
    in_python = path.parent == python or path.is_relative_to(python / "importlib") or filename.startswith("<frozen")
    return in_python or path.is_relative_to(Path(__file__).parents[2])
