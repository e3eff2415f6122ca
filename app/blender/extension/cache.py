"""Keys that are made from contents, and a cache of the results that the last scene needed."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np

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


class Cache:
    def __init__(self) -> None:
        self._used: dict[Hashable, Any] = {}
        self._unused: dict[Hashable, Any] = {}

    def get(
        self, key: Hashable, make: Callable[[], Result], is_stale: Callable[[Result], bool] | None = None
    ) -> Result:
        """A stale result is made again, unless that has been done since the last sweep."""
        if key not in self._used:
            is_known = key in self._unused and not (is_stale and is_stale(self._unused[key]))
            self._used[key] = self._unused.pop(key) if is_known else make()
        return cast(Result, self._used[key])

    def sweep(self) -> None:
        """Forgets what has not been asked for since the last sweep."""
        self._unused, self._used = self._used, {}
