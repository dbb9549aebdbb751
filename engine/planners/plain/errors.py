"""A planner's faults, in words fit to show."""

import contextlib
import traceback
from collections.abc import Iterator


class PlannerError(ValueError):
    """A planner gave an order that breaks a rule, or raised an exception."""


@contextlib.contextmanager
def blamed_on(culprit: str, unless: type[Exception] = PlannerError) -> Iterator[None]:
    """Turn an exception into a `PlannerError` that says whose it is and where it was raised."""
    try:
        yield
    except PlannerError as error:
        raise PlannerError(f"{culprit}: {error}") from error
    except unless:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise PlannerError(f"{culprit}: {error!r} at {frame.filename}, line {frame.lineno}") from error
