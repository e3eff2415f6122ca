"""The nodes of Blender's that the engine has too, and the rule that translates them."""

import re
from functools import cache
from typing import Any

import bpy

from .graph import Value
from .protocol import Json

# The engine's type, its inputs and modes, and after ">" its outputs. Each is named as member_name() names
# Blender's socket or property, unless it is written "ours=theirs". "mode:word" is always so.
_MICROFACET = "distribution roughness normal"
_PHASE = "phase anisotropy ior backscatter alpha diameter"
_RANGE = "interpolation_type clamp from_min from_max to_min to_max steps"
_TABLE = {
    "AddShader": "add_shader shader shader2",
    "AmbientOcclusion": "ambient_occlusion inside only_local samples colour distance normal > colour ao",
    "Background": "emission colour strength",
    "Bevel": "bevel samples radius normal > normal",
    "Blackbody": "blackbody temperature > colour",
    "BrightContrast": "bright_contrast colour bright contrast > colour",
    "BsdfAnisotropic": f"glossy {_MICROFACET} colour anisotropy rotation tangent",
    "BsdfDiffuse": "diffuse colour roughness normal",
    "BsdfGlass": f"glass {_MICROFACET} colour ior",
    "BsdfHair": "hair component colour offset roughness_u=roughnessu roughness_v=roughnessv tangent",
    "BsdfHairPrincipled": """principled_hair model parametrization colour melanin melanin_redness tint
        absorption_coefficient aspect_ratio roughness radial_roughness coat ior offset random_colour
        random_roughness random reflection=r_lobe transmission=tt_lobe secondary_reflection=trt_lobe""",
    "BsdfMetallic": f"""metallic {_MICROFACET} fresnel_type base_colour edge_tint ior extinction anisotropy
        rotation tangent""",
    "BsdfPrincipled": f"""principled {_MICROFACET} base_colour metallic ior alpha diffuse_roughness
        subsurface_method subsurface_weight subsurface_radius subsurface_scale subsurface_ior
        subsurface_anisotropy
        specular_ior_level specular_tint anisotropic anisotropic_rotation tangent transmission_weight
        coat_weight coat_roughness coat_ior coat_tint coat_normal sheen_weight sheen_roughness sheen_tint
        emission_colour emission_strength thin_film_thickness thin_film_ior""",
    "BsdfRayPortal": "transparent colour",
    "BsdfRefraction": f"refraction {_MICROFACET} colour ior",
    "BsdfSheen": f"sheen {_MICROFACET} colour",
    "BsdfToon": "toon component colour size smooth normal",
    "BsdfTranslucent": "translucent colour normal",
    "BsdfTransparent": "transparent colour",
    "Bump": "bump invert strength distance filter_width height normal > normal",
    "CameraData": "camera_data > view_vector view_z_depth view_distance",
    "Clamp": "clamp clamp_type value min max > result",
    "CombineColor": "combine_colour mode red green blue > colour",
    "CombineHSV": "combine_colour mode:hsv red=h green=s blue=v > colour",
    "CombineRGB": "combine_colour mode:rgb red=r green=g blue=b > colour=image",
    "CombineXYZ": "combine_xyz x y z > vector",
    "Displacement": "displacement space height midlevel scale normal > displacement",
    "Emission": "emission colour strength",
    "FloatCurve": "float_curve factor value > value",
    "Fresnel": "fresnel ior normal > fac",
    "Gamma": "gamma colour gamma > colour",
    "HairInfo": "curves_info > is_strand intercept length thickness tangent_normal random",
    "Holdout": "holdout",
    "HueSaturation": "hue_saturation hue saturation value fac colour > colour",
    "Invert": "invert fac colour > colour",
    "LayerWeight": "layer_weight blend normal > fresnel facing",
    "LightFalloff": "light_falloff strength smooth > quadratic linear constant",
    "LightPath": """light_path > is_camera_ray is_shadow_ray is_diffuse_ray is_glossy_ray is_singular_ray
        is_reflection_ray is_transmission_ray is_volume_scatter_ray ray_length ray_depth diffuse_depth
        glossy_depth transparent_depth transmission_depth""",
    "MapRange FLOAT": f"map_range {_RANGE} value > result",
    "MapRange FLOAT_VECTOR": f"map_range_vector {_RANGE} vector > vector",
    "Mapping": "mapping vector_type vector location rotation scale > vector",
    "Math": "math operation use_clamp value value2 value3 > value",
    "Mix FLOAT": "mix_number clamp_factor factor a b > result",
    "Mix RGBA": "mix_colour blend_type clamp_factor clamp_result factor a b > result",
    "Mix VECTOR": "mix_vector factor_mode clamp_factor factor a b > result",
    "MixRGB": """mix_colour blend_type clamp_factor:true clamp_result=use_clamp factor=fac a=colour1 b=colour2
        > result=colour""",
    "MixShader": "mix_shader fac shader shader2",
    "NewGeometry": """geometry > position normal tangent true_normal incoming parametric backfacing pointiness
        random_per_island""",
    "Normal": "normal normal > normal dot",
    "NormalMap": "normal_map space strength colour > normal",
    "ObjectInfo": "object_info > location colour alpha object_index random",
    "PointInfo": "point_info > position radius random",
    "RGBCurve": "rgb_curves fac colour > colour",
    "SeparateColor": "separate_colour mode colour > red green blue",
    "SeparateHSV": "separate_colour mode:hsv colour > red=h green=s blue=v",
    "SeparateRGB": "separate_colour mode:rgb colour=image > red=r green=g blue=b",
    "SeparateXYZ": "separate_xyz vector > x y z",
    "SubsurfaceScattering": "subsurface falloff colour scale radius ior roughness anisotropy normal",
    "Tangent": "tangent direction_type axis > tangent",
    "TexBrick": """brick offset offset_frequency squash squash_frequency vector colour1 colour2 mortar scale
        mortar_size mortar_smooth bias brick_width row_height > colour fac""",
    "TexChecker": "checker vector colour1 colour2 scale > colour fac",
    "TexCoord": "texture_coordinate > generated normal uv object camera window reflection",
    "TexEnvironment": "environment projection interpolation vector > colour",
    "TexGabor": """gabor gabor_type vector scale frequency anisotropy orientation_2d orientation_3d
        > value phase intensity""",
    "TexGradient": "gradient gradient_type vector > colour fac",
    "TexIES": "ies vector strength > fac",
    "TexImage": "image projection interpolation extension projection_blend vector > colour alpha",
    "TexMagic": "magic turbulence_depth vector scale distortion > colour fac",
    "TexNoise": """noise noise_dimensions noise_type normalize vector w scale detail roughness lacunarity
        offset gain distortion > fac colour""",
    "TexVoronoi": """voronoi voronoi_dimensions distance feature normalize vector w scale detail roughness
        lacunarity smoothness exponent randomness > distance colour position w radius""",
    "TexWave": """wave wave_type bands_direction rings_direction wave_profile vector scale distortion detail
        detail_scale detail_roughness phase_offset > colour fac""",
    "TexWhiteNoise": "white_noise noise_dimensions vector w > value colour",
    "ValToRGB": "ramp fac > colour alpha",
    "VectorCurve": "vector_curves fac vector > vector",
    "VectorDisplacement": "vector_displacement space vector midlevel scale > displacement",
    "VectorMath": "vector_math operation vector vector2 vector3 scale > vector value",
    "VectorRotate": "vector_rotate rotation_type invert vector center axis angle rotation > vector",
    "VectorTransform": "vector_transform vector_type convert_from convert_to vector > vector",
    "VolumeAbsorption": "volume_absorption colour density",
    "VolumeCoefficients": f"""volume_coefficients {_PHASE} absorption_coefficients scatter_coefficients
        emission_coefficients""",
    "VolumePrincipled": """principled_volume colour density anisotropy absorption_colour emission_strength
        emission_colour blackbody_intensity blackbody_tint temperature""",
    "VolumeScatter": f"volume_scatter {_PHASE} colour density",
    "Wavelength": "wavelength wavelength > colour",
    "Wireframe": "wireframe use_pixel_size size > fac",
}


@cache
def member_name(identifier: str) -> str:
    """For example, "Base Color" is base_colour, "Value_001" is value2, and "A_Float" is a."""
    name = re.sub("_(Float|Vector|Color|FLOAT3)$", "", identifier)
    name = re.sub(r"[_.]00(\d)$", lambda found: str(int(found[1]) + 1), name)
    return name.lower().replace(" ", "_").replace("color", "colour")


def _by_their_names(words: list[str]) -> dict[str, str]:
    return {word.split("=")[-1]: word.split("=")[0] for word in words if ":" not in word}


class Translation:
    def __init__(self, row: str) -> None:
        members, _, outputs = row.partition(">")
        self.kind, *words = members.split()
        self.members, self.outputs = _by_their_names(words), _by_their_names(outputs.split())
        fixed = (word.split(":") for word in words if ":" in word)
        self._fixed = {name: word == "true" or word for name, word in fixed}

    def members_of(self, node: Any, inputs: dict[str, Value]) -> Json:
        """What this Blender's node lacks, or does not use in its mode, keeps the engine's default."""
        members: Json = dict(self._fixed)
        for theirs, ours in self.members.items():
            about = node.bl_rna.properties.get(theirs)
            if theirs in inputs:
                members[ours] = inputs[theirs].source
            elif about and theirs not in bpy.types.ShaderNode.bl_rna.properties:
                value = getattr(node, theirs)
                # A later Blender's legacy mode is the one that had the plain name in 4.5.
                members[ours] = value.lower().removesuffix("_legacy") if about.type == "ENUM" else value
        return members


_TRANSLATIONS = {kind: Translation(row) for kind, row in _TABLE.items()}


def kind_of(node: Any) -> str:
    return str(node.bl_idname.removeprefix("ShaderNode"))


def translation_of(node: Any) -> Translation | None:
    kind = kind_of(node)
    return _TRANSLATIONS.get(f"{kind} {node.data_type}" if hasattr(node, "data_type") else kind)
