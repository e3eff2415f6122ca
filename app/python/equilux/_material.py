"""Materials, from keyword arguments."""

import os
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._graph import Graph, native_graph
from ._texture import Texture, texture_map
from ._values import kind_named, numbers

WORDS = {
    "alpha_mode": ("opaque", "mask", "blend"),
    "kind": ("layered", "matte", "mirror", "glass", "translucent_matte", "glossy", "translucent_glossy"),
}

MaterialValue: TypeAlias = ArrayLike | os.PathLike[str] | Texture | Graph | None


def surface(material: Mapping[str, MaterialValue]) -> _core.Surface:
    """The library knows the names, and checks them."""
    parameters: dict[str, list[float]] = {}
    textures: dict[str, _core.TextureMap] = {}
    graph = None
    for name, value in material.items():
        if name == "graph":
            graph = native_graph(value)
        elif isinstance(value, Graph):
            raise ValueError(f"found a graph for {name}, expected it as graph=")
        elif name.endswith("_texture"):
            textures[name.removesuffix("_texture")] = texture_map(value, name.removesuffix("_texture"))
        elif name in WORDS and isinstance(value, str):
            parameters[name] = [kind_named(value, {word: number for number, word in enumerate(WORDS[name])})]
        elif value is None or isinstance(value, Texture | str | os.PathLike) or np.ndim(value) > 1:
            raise ValueError(f"{name} takes one number or three; an image goes in {name}_texture")
        else:
            parameters[name] = numbers(value)
    return _core.Surface(parameters, textures, graph)
