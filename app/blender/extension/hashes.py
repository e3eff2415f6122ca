"""The random numbers that Cycles gives to objects, particles and islands."""

from typing import Any

import numpy as np

from .protocol import Array


def lookup3(*words: Any) -> Array:
    """Of one or two numbers or arrays (Jenkins, "lookup3.c", 2006, with a seed of 13)."""
    keys = [np.atleast_1d(word).astype(np.uint32) for word in words]
    state = [np.full_like(keys[0], 0xDEADBEEF + 4 * len(keys) + 13) for _ in range(3)]
    for place, key in enumerate(keys):
        state[place] += key
    for step, turn in enumerate((14, 11, 25, 16, 4, 14, 24)):
        source, target = state[(step + 1) % 3], state[(step + 2) % 3]
        target ^= source
        target -= (source << np.uint32(turn)) | (source >> np.uint32(32 - turn))
    return np.asarray(state[2])


def name_hash(name: str) -> int:
    total = 0
    for code in memoryview(name.encode()).cast("b"):
        total = (total * 37 + code) % 2**32
    return total


def as_fractions(hashes: Array) -> Array:
    return hashes.astype(np.float32) * np.float32(2**-32)
