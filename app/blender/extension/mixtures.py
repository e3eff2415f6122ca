"""Turns a tree of mixed and added shaders into the one layered material that the engine has."""

from dataclasses import dataclass
from functools import reduce

from .graph import (
    LUMINANCE,
    Link,
    Node,
    Value,
    add,
    clamped,
    divide,
    is_all,
    largest,
    minimum,
    multiply,
    node_of,
    subtract,
    triple,
    weighted_sum,
)
from .shaders import Parameters, bsdf_parameters

_USUAL_REFLECTANCE = 0.04  # head on, at an index of 1.5
_OF_NON_METALS = ("specular", "transmission", "diffuse_transmission")
_TRUE_NORMAL = Link(Node("NewGeometry"), "Normal")
_WHERE_ABSENT: Parameters = {
    **dict.fromkeys(("metallic", "clearcoat", "sheen_colour", "iridescence", *_OF_NON_METALS), 0.0),
    "normal": _TRUE_NORMAL,
}


@dataclass
class _Part:
    weight: Value
    parameters: Parameters
    kind: str = ""


def _total(values: list[Value]) -> Value:
    nothing: Value = 0.0
    return reduce(add, values, nothing)


def _mean(weighted: list[tuple[Value, Value]]) -> Value:
    weighted = [pair for pair in weighted if not is_all(pair[0], 0)] or weighted
    if len({value for _, value in weighted}) == 1:
        return weighted[0][1]
    return divide(_total([multiply(*pair) for pair in weighted]), _total([weight for weight, _ in weighted]))


def _blend(parts: list[_Part]) -> Parameters:
    def weight_of(part: _Part, name: str) -> Value:
        metallic = part.parameters.get("metallic", 0.0) if name in _OF_NON_METALS else 0.0
        return multiply(part.weight, subtract(1.0, metallic))

    result: Parameters = {"colour": 0.0, "specular": 0.0}
    for name in dict.fromkeys(name for part in parts for name in part.parameters):
        values = [
            (weight_of(part, name), part.parameters.get(name, _WHERE_ABSENT.get(name))) for part in parts
        ]
        result[name] = _mean([(weight, value) for weight, value in values if value is not None])
    return result


def _fresnel_index(factor: Value) -> Value | None:
    if node := node_of(factor, "Fresnel"):
        return node.inputs["IOR"]
    if isinstance(factor, Link) and (factor.node.kind, factor.output) == ("LayerWeight", "Fresnel"):
        return divide(1.0, subtract(1.0, minimum(factor.node.inputs["Blend"], 0.99)))
    return None


class _Mixture:
    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._parts: list[_Part] = []
        self._emitters: list[tuple[Value, Value]] = []
        self._transparency: Value = 0.0
        # How far the weights of the parts and the transparency add up to more than 1.
        self._excess: Value = 0.0

    def add(self, shader: Value | None, weight: Value) -> None:
        if is_all(weight, 0):
            return
        node = shader.node if isinstance(shader, Link) else Node("")
        inputs = node.inputs
        if node.kind in ("MixShader", "AddShader"):
            self._add_pair(node, weight)
        elif node.kind == "BsdfTransparent":
            self._add_transparency(inputs["Color"], weight)
        elif node.kind in ("", "Emission", "Background", "Holdout"):
            self._excess = subtract(self._excess, weight)
            if "Strength" in inputs:
                self._emitters.append((weight, multiply(inputs["Color"], inputs["Strength"])))
            if node.kind == "Holdout":
                self._notes.append("the Holdout shader is rendered as black")
        else:
            alpha = inputs.get("Alpha", 1.0)
            self._add_transparency(subtract(1.0, alpha), weight)
            weight = multiply(weight, alpha)
            self._parts.append(_Part(weight, bsdf_parameters(node, self._notes), node.kind))
            if "Emission Color" in inputs:
                self._emitters.append(
                    (weight, multiply(inputs["Emission Color"], inputs["Emission Strength"]))
                )

    def _add_transparency(self, colour: Value, weight: Value) -> None:
        if not (colour.is_number if isinstance(colour, Link) else len(set(triple(colour))) == 1):
            self._notes.append("coloured transparency is rendered as grey")
        self._transparency = add(self._transparency, multiply(weight, weighted_sum(colour, LUMINANCE)))

    def _add_pair(self, node: Node, weight: Value) -> None:
        first, second = node.inputs.get("Shader"), node.inputs.get("Shader_001")
        factor = node.inputs.get("Fac")
        if factor is None and (node_of(first, "BsdfTransparent") or node_of(second, "BsdfTransparent")):
            self._notes.append("a Transparent BSDF that is added is mixed evenly instead")
            factor = 0.5
        if factor is None:
            self._excess = add(self._excess, weight)
            self.add(first, weight)
            self.add(second, weight)
        elif (index := _fresnel_index(factor)) and (glossy := node_of(second, "BsdfAnisotropic")):
            self._add_fresnel_layer(first, bsdf_parameters(glossy, self._notes), index, weight)
        else:
            self.add(first, multiply(weight, subtract(1.0, clamped(factor))))
            self.add(second, multiply(weight, clamped(factor)))

    def _add_fresnel_layer(self, base: Value | None, glossy: Parameters, index: Value, weight: Value) -> None:
        layer = {
            **glossy,
            "metallic": 0.0,
            "specular": 1.0,
            "specular_colour": glossy["colour"],
            "index": index,
        }
        if node := node_of(base, "BsdfTransparent"):
            pane: Parameters = {
                "colour": node.inputs["Color"],
                "transmission": 1.0,
                "solid": 0.0,
                "roughness": 0.0,
            }
            self._parts.append(_Part(weight, layer | pane))
        elif node := node_of(base, "BsdfDiffuse", "BsdfRefraction"):
            self._parts.append(_Part(weight, layer | bsdf_parameters(node, self._notes) | {"specular": 1.0}))
        else:
            first = len(self._parts)
            self.add(base, weight)
            for part in self._parts[first:]:
                part.parameters |= {"clearcoat": 1.0, "clearcoat_roughness": glossy["roughness"]}
            self._notes.append(
                "a Glossy BSDF that is mixed by Fresnel becomes a colourless coat of index 1.5"
            )

    def _gloss_over_diffuse(self, opacity: Value) -> Parameters:
        """A specular layer whose reflectance hardly varies with the angle gives each its own colour."""
        glossy = [part for part in self._parts if part.kind == "BsdfAnisotropic"]
        diffuse = [part for part in self._parts if part.kind == "BsdfDiffuse"]
        layer, base = _blend(glossy), _blend(diffuse)
        gloss, matte = (
            divide(_total([part.weight for part in parts]), opacity) for parts in (glossy, diffuse)
        )
        specular = minimum(gloss, 1.0)
        passage = subtract(1.0, multiply(specular, largest(layer["colour"])))
        return {
            **base,
            **layer,
            "metallic": 0.0,
            "specular": specular,
            "specular_colour": divide(layer["colour"], _USUAL_REFLECTANCE),
            "colour": multiply(base["colour"], divide(matte, passage)),
        }

    def parameters(self) -> Parameters:
        opacity = subtract(1.0, self._transparency)
        if {part.kind for part in self._parts} == {"BsdfAnisotropic", "BsdfDiffuse"}:
            result = self._gloss_over_diffuse(opacity)
        else:
            result = _blend(self._parts)
            scale = add(1.0, divide(self._excess, opacity))
            for name in {"colour", "specular", "diffuse_transmission_colour", "sheen_colour"} & set(result):
                result[name] = multiply(result[name], scale)
            if len(self._parts) > 1 and any("roughness" in part.parameters for part in self._parts):
                self._notes.append("its shaders are blended into one, which is inexact where they overlap")
        emission = _total([multiply(divide(weight, opacity), light) for weight, light in self._emitters])
        return result | {"opacity": opacity, "emission": emission}


def surface_parameters(shader: Value | None, notes: list[str]) -> Parameters:
    mixture = _Mixture(notes)
    mixture.add(shader, 1.0)
    return mixture.parameters()


def absorption_of(shader: Value | None, notes: list[str]) -> Value:
    """Of a volume, for each unit of length."""
    if not isinstance(shader, Link):
        return 0.0
    node, inputs = shader.node, shader.node.inputs
    if node.kind in ("MixShader", "AddShader"):
        first, second = (absorption_of(inputs.get(name), notes) for name in ("Shader", "Shader_001"))
        if "Fac" not in inputs:
            return add(first, second)
        return add(first, multiply(subtract(second, first), clamped(inputs["Fac"])))
    if node.kind == "VolumeAbsorption":
        return multiply(subtract(1.0, inputs["Color"]), inputs["Density"])
    notes.append(f"the {node.kind} shader of its volume is left out")
    return 0.0
