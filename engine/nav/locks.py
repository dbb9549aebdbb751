"""The lock that lets several threads ask the same object."""

import _thread


class Lock(_thread.RLock):  # type: ignore[misc]  # Only the stubs call it final.
    """A re-entrant lock that can be pickled or copied with its owner. The copy is not held."""

    def __reduce__(self) -> tuple[object, tuple[()]]:
        return Lock, ()
