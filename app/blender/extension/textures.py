"""Turns a material's graphs into the numbers and textures that the engine takes."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .baking import Baker, Surface
from .cache import Cache, digest_of
from .evaluation import Field, Lookup, NeedsBakingError, evaluate
from .graph import Link, Value, multiply, node_of, nodes_of, triple
from .images import encode_srgb
from .materials import Material, depends_on_scale, is_uniform
from .normal_maps import tangent_normals
from .protocol import Array, Json

_SRGB_MAPS = ("colour", "emission", "specular_colour", "sheen_colour", "diffuse_transmission_colour")
_NORMAL_MAPS = ("normal", "clearcoat_normal")
_GREY_MAPS = ("transmission", "roughness", "metallic", "opacity", "specular", "clearcoat",
              "clearcoat_roughness", "sheen_roughness", "iridescence", "iridescence_thickness",
              "diffuse_transmission")  # fmt: skip
_RANGES = {
    "emission": (0, 1e12),
    "specular_colour": (0, 1e3),
    "absorption": (0, 1e12),
    "index": (1e-3, 1e3),
    "anisotropy_rotation": (-1e6, 1e6),
    "iridescence_index": (1, 1e3),
    "iridescence_thickness": (0, 1e6),
}
_BLEND = 2


@dataclass(frozen=True, eq=False)
class Texture:
    """A parameter: `factor`, times the texels if it has any."""

    factor: tuple[float, ...]
    texels: Array | None = None
    """RGBA bytes, in rows from the top."""
    lookup: Lookup | None = None
    note: str = ""

    @cached_property
    def digest(self) -> str:
        return digest_of(self.texels)


@dataclass
class FittedMaterial:
    """A material as it lies on one surface."""

    description: Json
    textures: list[Texture] = field(default_factory=list)
    uv_maps: list[str | None] = field(default_factory=list)
    """For the engine's two sets of coordinates, named as in a Lookup."""
    colour_attribute: str | None = None
    notes: list[str] = field(default_factory=list)


def _texture_of(name: str, source: Field) -> Texture:
    least, most = _RANGES.get(name, (0, 1))
    values = source.values.clip(least, most)
    if name in _NORMAL_MAPS:
        if source.lookup is None:
            return Texture(())
        factor = 1.0
    elif source.lookup is None or (values == values[0, 0]).all():
        return Texture(tuple(values[0, 0].tolist()))
    elif name not in _SRGB_MAPS + _GREY_MAPS:
        covered = values[values.any(axis=2)]
        note = f"its {name.replace('_', ' ')} cannot vary, so the mean is used"
        return Texture(tuple(covered.mean(axis=0).tolist()), note=note)
    else:
        factor = float(values.max()) if most > 1 else 1.0
    levels = encode_srgb(values / factor) if name in _SRGB_MAPS else values / factor
    codes = np.rint(levels[::-1] * 255).astype(np.uint8)
    # Each grey map reads a channel of its own, so all four are filled.
    texels = np.empty((*codes.shape[:2], 4), np.uint8)
    texels[..., :3], texels[..., 3] = codes, codes[..., 0]
    return Texture((factor,), texels, source.lookup)


def _split_attribute(colour: Value) -> tuple[str | None, Value]:
    """The colour attribute that multiplies the rest, if there is one, and the rest."""
    if isinstance(colour, Link) and colour.node.kind == "Attribute" and colour.output == "Color":
        return colour.node.properties["attribute_name"], 1.0
    node = node_of(colour, "Mix", "MixRGB")
    if (
        node
        and node.properties["blend_type"] == "MULTIPLY"
        and node.properties.get("data_type", "RGBA") == "RGBA"
    ):
        factor, one, other = node.inputs.values()
        for first, second in ((one, other), (other, one)):
            name, rest = _split_attribute(first)
            if name and factor == 1:
                return name, multiply(rest, second)
    return None, colour


def _map_description(texture: Texture, lookup: Lookup, uv_set: int) -> Json:
    # The engine's v runs down from the top, in the mesh and in the image.
    (a, b, c), (d, e, f) = lookup.u_row, lookup.v_row
    rows = {"u_row": [a, -b, b + c], "v_row": [-d, e, 1 - e - f]}
    return {"image": texture.digest, "uv_set": uv_set, "wrap": lookup.wrap, "nearest": lookup.nearest, **rows}


def _attenuation(absorption: tuple[float, ...]) -> Json:
    distance = 1 / max(*absorption, 1e-12)
    return {
        "attenuation_distance": [distance],
        "attenuation_colour": [math.exp(-rate * distance) for rate in absorption],
    }


class MaterialFitter:
    def __init__(self, baker: Baker, cache: Cache) -> None:
        self._baker, self._cache = baker, cache

    def fit(self, material: Material, surface: Surface) -> FittedMaterial:
        attribute, colour = _split_attribute(material.parameters["colour"])
        values = material.parameters | {"colour": colour}
        direct = {name: self._direct(name, value, surface) for name, value in values.items()}
        uv_maps = [*dict.fromkeys(found.lookup.uv_map for found in direct.values() if found and found.lookup)]
        if len(uv_maps) > 2 or None in direct.values():
            uv_maps = [*uv_maps[:1], None]

        parameters: Json = {}
        maps: Json = {}
        result = FittedMaterial({"name": material.name, "parameters": parameters, "maps": maps})
        result.uv_maps, result.colour_attribute = uv_maps, attribute
        for name, texture in direct.items():
            if texture is None or (texture.lookup and texture.lookup.uv_map not in uv_maps):
                texture = self._baked(name, values[name], surface)
            if texture.lookup:
                maps[name] = _map_description(texture, texture.lookup, uv_maps.index(texture.lookup.uv_map))
                result.textures.append(texture)
            if name == "absorption":
                parameters |= _attenuation(texture.factor)
            elif name not in _NORMAL_MAPS:
                parameters[name] = texture.factor if name in _SRGB_MAPS else texture.factor[:1]
            result.notes += [texture.note] if texture.note else []
        if "opacity" in maps:
            parameters["alpha_mode"] = [_BLEND]
        if "solid" in parameters:
            parameters["solid"] = [round(parameters["solid"][0])]
        return result

    def _direct(self, name: str, value: Value, surface: Surface) -> Texture | None:
        """None if it must be baked."""
        if not isinstance(value, Link) or is_uniform(value):
            numbers = self._baker.uniform(value, surface.owner) if isinstance(value, Link) else triple(value)
            least, most = _RANGES.get(name, (0, 1))
            return Texture(tuple(min(max(number, least), most) for number in numbers))

        def make() -> Texture | None:
            try:
                if name not in _NORMAL_MAPS:
                    return _texture_of(name, evaluate(value))
                normals = tangent_normals(value, surface)
                return _texture_of(name, Field(normals.values * 0.5 + 0.5, normals.lookup))
            except NeedsBakingError:
                return None

        key = self._baker.key_of(value, surface) if depends_on_scale(nodes_of(value)) else value
        return self._cache.get(("direct", name, key), make)

    def _baked(self, name: str, value: Value, surface: Surface) -> Texture:
        def make() -> Texture:
            texels = self._baker.surface(value, surface, is_normal=name in _NORMAL_MAPS)
            return _texture_of(name, Field(texels, Lookup(None)))

        return self._cache.get(("baked", name, self._baker.key_of(value, surface)), make)
