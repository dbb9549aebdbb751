"""Turns the errors of a plug-in planner into messages that name the planner and the line at fault."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path


class PlannerError(ValueError):
    """A planner gave an order that breaks a rule, or raised an exception."""


@contextlib.contextmanager
def blamed_on(culprit: str, unless: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Turn an exception, or a call of `sys.exit`, into a `PlannerError` that names `culprit` and the line.

    Exceptions of the type `unless` pass through unchanged.
    """
    try:
        yield
    except unless:
        raise
    except PlannerError as error:
        raise PlannerError(f"{culprit}: {error}") from error
    except (Exception, SystemExit) as error:
        raise PlannerError(f"{culprit}: {describe_error(error)}") from error


def describe_error(error: BaseException) -> str:
    """An exception's message, with the last line that ran in the first file outside the engine and Python itself."""
    message = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    user_file = next((frame.filename for frame in frames if not _is_engine_or_python(frame.filename)), None)
    if user_file is None:
        return message
    line = next(frame.lineno for frame in reversed(frames) if frame.filename == user_file)
    return f"{message} at {user_file}, line {line}"


def _is_engine_or_python(filename: str) -> bool:
    path = Path(filename)
    stdlib = Path(contextlib.__file__).parent
    engine = Path(__file__).parents[2]
    in_python = path.parent == stdlib or path.is_relative_to(stdlib / "importlib") or filename.startswith("<frozen")
    return in_python or path.is_relative_to(engine)
