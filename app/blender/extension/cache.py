"""Keys for contents and for data-blocks, and a cache of the results that the last scene needed."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


def digest_of(*parts: object) -> str:
    """Of arrays, and of anything whose repr() tells all about it."""
    digest = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr(part.shape).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()


def uid_of(block: Any) -> int:
    """Of one of Blender's data-blocks, whether or not it is evaluated. It lasts through renaming and undo."""
    return int(block.original.session_uid)


class Cache(Generic[Key, Result]):
    def __init__(self) -> None:
        self._known: dict[Key, Result] = {}
        self._used: set[Key] = set()

    def get(self, key: Key, make: Callable[[], Result]) -> Result:
        self._used.add(key)
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    def put(self, key: Key, result: Result) -> None:
        self._known[key] = result

    def values(self) -> Iterable[Result]:
        return self._known.values()

    def drop(self, is_stale: Callable[[Key, Result], bool]) -> dict[Key, Result]:
        """Returns what it has dropped."""
        stale = [key for key, result in self._known.items() if is_stale(key, result)]
        return {key: self._known.pop(key) for key in stale}

    def begin(self) -> None:
        self._used = set()

    def keep(self, keys: Iterable[Key]) -> None:
        self._used.update(keys)

    def sweep(self) -> None:
        """Forgets what has been neither asked for nor kept since begin()."""
        self.drop(lambda key, _: key not in self._used)
