"""Each of Blender's BSDF nodes as the parameters of the engine's material, which docs/materials.md lists."""

from .graph import (
    Link,
    Node,
    Value,
    add,
    divide,
    is_all,
    minimum,
    multiply,
    square_root,
    subtract,
)
from .notes import unmet

Parameters = dict[str, Value]

_TANGENT_NOTE = "anisotropy follows the UV map, not a tangent of Blender's"


def _anisotropic(roughness: Value, aspect: Value, turns: Value) -> Parameters:
    """Cycles divides one alpha by `aspect` and multiplies the other, and glTF only raises one towards 1."""
    alpha = multiply(roughness, roughness)
    narrow, wide = multiply(alpha, aspect), minimum(divide(alpha, aspect), 1.0)
    return {
        "roughness": square_root(narrow),
        "anisotropy": square_root(divide(subtract(wide, narrow), subtract(1.0, narrow))),
        "anisotropy_rotation": multiply(turns, 360.0),
    }


def _principled(inputs: Parameters, notes: list[str]) -> Parameters:
    level = inputs["Specular IOR Level"]
    parameters: Parameters = {
        "colour": inputs["Base Color"],
        "metallic": inputs["Metallic"],
        "roughness": inputs["Roughness"],
        "index": inputs["IOR"],
        "transmission": inputs["Transmission Weight"],
        # The level scales only the head-on reflectance, until at 0 there is none at all.
        "specular": 0.0 if is_all(level, 0) and is_all(inputs["Transmission Weight"], 0) else 1.0,
        "specular_colour": multiply(multiply(level, 2.0), inputs["Specular Tint"]),
    }
    if has_coat := not is_all(inputs["Coat Weight"], 0):
        parameters |= {"clearcoat": inputs["Coat Weight"], "clearcoat_roughness": inputs["Coat Roughness"]}
        if "Coat Normal" in inputs:
            parameters["clearcoat_normal"] = inputs["Coat Normal"]
    if not is_all(inputs["Sheen Weight"], 0):
        parameters["sheen_colour"] = multiply(inputs["Sheen Weight"], inputs["Sheen Tint"])
        parameters["sheen_roughness"] = inputs["Sheen Roughness"]
    if not is_all(inputs["Anisotropic"], 0):
        aspect = square_root(subtract(1.0, multiply(inputs["Anisotropic"], 0.9)))
        parameters |= _anisotropic(inputs["Roughness"], aspect, inputs["Anisotropic Rotation"])
    if not is_all(thickness := inputs["Thin Film Thickness"], 0):
        parameters |= {"iridescence": 1.0, "iridescence_index": inputs["Thin Film IOR"]}
        parameters |= {"iridescence_thickness": thickness, "iridescence_least_thickness": 0.0}
    notes += unmet(
        {
            "subsurface scattering is rendered as diffuse": not is_all(inputs["Subsurface Weight"], 0),
            "diffuse roughness is left out": not is_all(inputs.get("Diffuse Roughness", 0.0), 0),
            "the coat is colourless": has_coat and not is_all(inputs["Coat Tint"], 1),
            "the coat's index is 1.5": has_coat and not is_all(inputs["Coat IOR"], 1.5),
            _TANGENT_NOTE: "anisotropy" in parameters,
        }
    )
    return parameters


def _metal(node: Node, notes: list[str]) -> Parameters:
    inputs = node.inputs
    colour = inputs.get("Color", inputs.get("Base Color"))
    if colour is None:
        # A conductor's head-on reflectance: ((n - 1)^2 + k^2) / ((n + 1)^2 + k^2).
        loss = multiply(inputs["Extinction"], inputs["Extinction"])
        less, more = subtract(inputs["IOR"], 1.0), add(inputs["IOR"], 1.0)
        colour = divide(add(multiply(less, less), loss), add(multiply(more, more), loss))
    parameters: Parameters = {"colour": colour, "metallic": 1.0, "roughness": inputs["Roughness"]}
    if not is_all(amount := inputs["Anisotropy"], 0):
        notes.append(_TANGENT_NOTE)
        turns = inputs["Rotation"]
        if node.kind == "BsdfMetallic":
            aspect = square_root(subtract(1.0, multiply(amount, 0.9)))
        elif isinstance(amount, float) and amount < 0:
            aspect = 1 + amount
        else:
            aspect, turns = subtract(1.0, amount), add(turns, 0.25)
        parameters |= _anisotropic(inputs["Roughness"], aspect, turns)
    if node.kind == "BsdfMetallic":
        notes.append("the metal's edge tint is left out")
    return parameters


def _parameters_of(node: Node, notes: list[str]) -> Parameters:
    inputs = node.inputs
    colour = inputs.get("Color", inputs.get("Base Color", 0.8))
    if node.kind == "BsdfPrincipled":
        return _principled(inputs, notes)
    if node.kind in ("BsdfAnisotropic", "BsdfMetallic"):
        return _metal(node, notes)
    if node.kind in ("BsdfGlass", "BsdfRefraction"):
        return {
            "colour": multiply(colour, colour),  # Cycles tints at each face, and the engine once for both
            "transmission": 1.0,
            "specular": float(node.kind == "BsdfGlass"),
            "roughness": inputs["Roughness"],
            "index": inputs["IOR"],
        }
    if node.kind == "BsdfTranslucent":
        return {"diffuse_transmission": 1.0, "diffuse_transmission_colour": colour}
    if node.kind == "BsdfSheen":
        return {"colour": 0.0, "sheen_colour": colour, "sheen_roughness": inputs["Roughness"]}
    if node.kind != "BsdfDiffuse":
        notes.append(f"the {node.kind} shader is rendered as diffuse")
    elif not is_all(inputs["Roughness"], 0):
        notes.append("diffuse roughness is left out")
    return {"colour": colour}


def bsdf_parameters(node: Node, notes: list[str]) -> Parameters:
    """What is left out is absent from the surface, as its specular layer is unless "specular" is there."""
    parameters = _parameters_of(node, notes)
    if isinstance(normal := node.inputs.get("Normal"), Link):
        parameters["normal"] = normal
    return parameters
