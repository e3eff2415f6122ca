"""The world as a colour, a panorama as it is, or a panorama that is baked."""

import contextlib
import math
from dataclasses import dataclass

import numpy as np

from .baking import Baker
from .cache import Cache, digest_of
from .evaluation import NeedsBakingError, constant_of, unmapped
from .graph import Link, Value, node_of
from .images import Image
from .materials import is_uniform
from .protocol import Array, Json


@dataclass(frozen=True)
class Panorama:
    key: str
    texels: Array
    """Linear RGB, in rows from the top."""


def _panorama(key: str, texels: Array) -> Panorama:
    return Panorama(key, np.ascontiguousarray(texels[::-1].clip(0, 1e12), np.float32))


def _turned_image(value: Value) -> tuple[Image, float]:
    """The image that an Environment Texture shows, and its turn in degrees. Raises NeedsBakingError."""
    node = node_of(value, "TexEnvironment")
    if node is None or node.image is None or node.properties["projection"] != "EQUIRECTANGULAR":
        raise NeedsBakingError
    source, matrix = unmapped(node.inputs["Vector"])
    angle = math.atan2(matrix[1][0], matrix[0][0])
    only_turns = np.allclose(matrix, type(matrix).Rotation(angle, 4, "Z"), atol=1e-5)
    if not (only_turns and isinstance(source, Link) and source.output == "Generated"):
        raise NeedsBakingError
    return node.image, -math.degrees(angle)


def describe_world(
    radiance: Value, baker: Baker, cache: Cache, bake_size: int
) -> tuple[Json, Panorama | None]:
    if is_uniform(radiance):
        return {"colour": [max(part, 0) for part in baker.uniform(radiance)]}, None
    strength: tuple[float, ...] = (1, 1, 1)
    product = node_of(radiance, "VectorMath")
    if product and product.properties["operation"] == "MULTIPLY":
        # Kept apart, so that a change of strength needs no new panorama.
        with contextlib.suppress(NeedsBakingError):
            strength, radiance = constant_of(product.inputs["Vector_001"]), product.inputs["Vector"]
    try:
        image, rotation = _turned_image(radiance)
        panorama = cache.get(("panorama", image.digest), lambda: _panorama(image.digest, image.colour()))
    except NeedsBakingError:
        key, rotation = digest_of(radiance, bake_size), 0
        panorama = cache.get(("panorama", key), lambda: _panorama(key, baker.world(radiance, 2 * bake_size)))
    colour = [max(part, 0) for part in strength]
    return {"colour": colour, "panorama": panorama.key, "rotation": rotation}, panorama
