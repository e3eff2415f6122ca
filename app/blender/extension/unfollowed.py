"""Lists the settings that change Cycles' picture of a scene, and that the extension does not follow.

property_table.py names them. Any of Cycles' groups of settings is absent while its add-on is off.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

import bpy

from . import versions
from .cycles_settings import in_force
from .new_properties import NewProperties
from .nodes import has_nodes
from .notes import Minor, Notes, unmet
from .parts import MEDIA, Part

_USUAL_GEOMETRY_OFFSET = 0.1001  # it is held in single precision
_USUAL_VOLUME_STEPS = 1024
_SHADOW_CAUSTICS = Minor("Shadow Caustics is ignored, and caustics are traced alike everywhere")
_VOLUME_STEPS = Minor("the size and number of volume steps are ignored, and volumes keep all their detail")
_HOMOGENEOUS = Minor("Homogeneous is ignored, so its volume varies as its nodes say")
_DIFFUSE_NODES = (
    "BSDF_DIFFUSE",
    "BSDF_PRINCIPLED",
    "BSDF_TRANSLUCENT",
    "BSDF_SHEEN",
    "BSDF_TOON",
    "SUBSURFACE_SCATTERING",
)
_GLOSSY_NODES = ("BSDF_GLOSSY", "BSDF_GLASS", "BSDF_REFRACTION", "BSDF_METALLIC", "BSDF_PRINCIPLED")
_NEARLY_SMOOTH = (0.004, 0.0299)  # roughnesses
_ABSENT_PASSES = {
    "pass_render_time": "Render Time",
    "use_pass_volume_scatter": "Volume Scatter",
    "use_pass_volume_transmit": "Volume Transmit",
    "use_pass_volume_majorant": "Volume Majorant",
    "denoising_store_motion_passes": "denoising motion",
}


def _cycles_of(scene: Any) -> Any:
    return getattr(scene, "cycles", None)


def _nodes_in(tree: Any, seen: set[Any]) -> Iterator[Any]:
    """Those that feed another, in its groups too."""
    for node in {link.from_node for link in tree.links}:
        yield node
        if node.type == "GROUP" and node.node_tree and node.node_tree not in seen:
            seen.add(node.node_tree)
            yield from _nodes_in(node.node_tree, seen)


def _nodes_of(owner: Any) -> Iterator[Any]:
    return _nodes_in(owner.node_tree, set()) if has_nodes(owner) else iter(())


def _has_output(owner: Any, name: str) -> bool:
    output = has_nodes(owner) and owner.node_tree.get_output_node("CYCLES")
    return bool(output and output.inputs[name].is_linked)


def _may_differ(socket: Any, value: float) -> bool:
    return bool(socket.is_linked or socket.default_value != value)


def _is_transparent(node: Any) -> bool:
    is_sheer = node.type == "BSDF_PRINCIPLED" and _may_differ(node.inputs["Alpha"], 1)
    return is_sheer or node.type == "BSDF_TRANSPARENT"


def _is_frosted(node: Any, most_roughness: float) -> bool:
    is_glass = node.type in ("BSDF_GLASS", "BSDF_REFRACTION") or (
        node.type == "BSDF_PRINCIPLED" and _may_differ(node.inputs["Transmission Weight"], 0)
    )
    roughness = is_glass and node.inputs["Roughness"]
    return bool(roughness and (roughness.is_linked or 0 < roughness.default_value <= most_roughness))


def _is_nearly_smooth(node: Any) -> bool:
    """The engine takes it for a perfect mirror or glass, and Cycles does not."""
    sockets = [node.inputs.get("Roughness")]
    if node.type == "BSDF_PRINCIPLED" and _may_differ(node.inputs["Coat Weight"], 0):
        sockets.append(node.inputs["Coat Roughness"])
    return node.type in _GLOSSY_NODES and any(
        one and not one.is_linked and _NEARLY_SMOOTH[0] < one.default_value < _NEARLY_SMOOTH[1]
        for one in sockets
    )


def _has_no_size(light: Any) -> bool:
    return light.type != "AREA" and not (light.angle if light.type == "SUN" else light.shadow_soft_size)


def _volume_varies(owner: Any) -> bool:
    varying = ("TEX_", "ATTRIBUTE", "VOLUME_INFO", "NEW_GEOMETRY")
    return _has_output(owner, "Volume") and any(node.type.startswith(varying) for node in _nodes_of(owner))


def _has_bumps(material: Any) -> bool:
    has_node = any(node.type in ("BUMP", "NORMAL_MAP") for node in _nodes_of(material))
    return has_node or _has_output(material, "Displacement")


def _has_diffuse_bumps(material: Any) -> bool:
    return _has_bumps(material) and any(node.type in _DIFFUSE_NODES for node in _nodes_of(material))


class _Survey:
    """Each method gives the notes on one kind of owner."""

    def __init__(self, depsgraph: Any, parts: Collection[Part]) -> None:
        self._scene, self._is_final = depsgraph.scene_eval, depsgraph.mode == "RENDER"
        cycles = self._cycles = _cycles_of(self._scene)
        self._ids, self._parts = depsgraph.ids, parts
        self._has_grids = any(part in MEDIA for part in parts)
        self._world = depsgraph.view_layer_eval.world_override or self._scene.world
        render = self._scene.render
        may_cull = cycles and render.use_simplify and not render.use_multiview
        self._culls_by_camera = may_cull and cycles.use_camera_cull
        self._culls_by_distance = may_cull and cycles.use_distance_cull and cycles.distance_cull_margin > 0
        has_clear_glass = render.film_transparent and in_force(self._scene, "transparent_glass")
        self._glass_threshold = cycles.film_transparent_roughness if cycles and has_clear_glass else 0
        # From Blender 5 on, Cycles steps through volumes only if it is told to.
        self._takes_steps = cycles and getattr(cycles, "volume_biased", True)

    def _setting(self, for_render: str, for_viewport: str, absent: object = None) -> Any:
        return getattr(self._cycles, for_render if self._is_final else for_viewport, absent)

    @cached_property
    def _has_catcher(self) -> bool:
        objects = (one for one in self._ids if isinstance(one, bpy.types.Object))
        return any(one.is_shadow_catcher and one.type != "LIGHT" for one in objects)

    @cached_property
    def _has_lamp_of_no_size(self) -> bool:
        return any(_has_no_size(one) for one in self._ids if isinstance(one, bpy.types.Light))

    def _has_varying_volume(self) -> bool:
        owners = (one for one in self._ids if isinstance(one, bpy.types.Material | bpy.types.World))
        return self._has_grids or any(map(_volume_varies, owners))

    def scene(self, scene: Any) -> list[str]:
        if not (cycles := self._cycles):
            return [Minor("Cycles' add-on is off, so its settings are ignored and Equilux's own are used")]
        adds_occlusion = (
            cycles.fast_gi_method == "ADD" and self._world and self._world.light_settings.ao_factor
        )
        shrinks_images = self._setting("texture_limit_render", "texture_limit") != "OFF" or (
            self._setting("texture_resolution_render", "texture_resolution", 1) < 1
        )
        has_long_steps = self._setting("volume_step_rate", "volume_preview_step_rate") > 1 or (
            cycles.volume_max_steps < _USUAL_VOLUME_STEPS
        )
        return unmet(
            {
                "Fast GI Approximation is ignored: every bounce is traced, and no ambient light is added": (
                    cycles.use_fast_gi
                    and (adds_occlusion or self._setting("ao_bounces_render", "ao_bounces"))
                ),
                Minor("Simplify's limits on textures are ignored, and images keep their full size"): (
                    scene.render.use_simplify and shrinks_images
                ),
                Minor("Pixel Jitter is ignored, and the pixel filter is used"): (
                    getattr(cycles, "use_pixel_jitter", False)
                ),
                Minor("the Shape of curves is ignored, and strands are round and smooth, as 3D Curves are"): (
                    scene.cycles_curves.shape != "THICK"
                    and ("HAIR" in self._parts or "CURVES" in self._parts)
                ),
                _VOLUME_STEPS: self._takes_steps and has_long_steps and self._has_varying_volume(),
            }
        )

    def layer(self, layer: Any) -> list[str]:
        if not self._cycles or not self._is_final:
            return []
        own = layer.cycles
        guides = ("denoising_pass_follow_reflections", "denoising_pass_use_albedo_roughness_weighting")
        return unmet(
            {
                **{
                    Minor(f"there is no {name} pass, so whatever reads it gets black"): getattr(
                        own, switch, 0
                    )
                    for switch, name in _ABSENT_PASSES.items()
                },
                Minor("the options of Denoising Data are ignored, and its passes are the usual ones"): (
                    own.denoising_store_passes and not all(getattr(own, name, True) for name in guides)
                ),
            }
        )

    def object(self, source: Any) -> list[str]:
        if source.type == "LIGHT":
            text = "Shadow Catcher is off, which is ignored: catchers take its light as part of the footage"
            return unmet({text: not source.is_shadow_catcher and self._has_catcher})
        if not self._cycles:
            return []
        own = source.cycles
        if hasattr(source, "shadow_terminator_shading_offset"):  # Blender 4.5 moved them
            shading, geometry = (
                source.shadow_terminator_shading_offset,
                source.shadow_terminator_geometry_offset,
            )
        else:
            shading, geometry = own.shadow_terminator_offset, own.shadow_terminator_geometry_offset
        return unmet(
            {
                "Culling is ignored, so it is rendered wherever it is": (
                    (self._culls_by_camera and own.use_camera_cull)
                    or (self._culls_by_distance and own.use_distance_cull)
                ),
                Minor("the Shadow Terminator's offsets are ignored, so its shadows follow its faces"): (
                    shading > 0 or geometry > _USUAL_GEOMETRY_OFFSET
                ),
            }
        )

    def light(self, light: Any) -> list[str]:
        return unmet({_SHADOW_CAUSTICS: self._cycles and light.cycles.is_caustics_light})

    def material(self, material: Any) -> list[str]:
        text = "Transparent Shadows is off, which is ignored: light still passes where it is transparent"
        notes = unmet(
            {text: not material.use_transparent_shadow and any(map(_is_transparent, _nodes_of(material)))}
        )
        if not self._cycles:
            return notes
        own, threshold = material.cycles, self._glass_threshold
        return notes + unmet(
            {
                "Transparent Glass's Roughness Threshold is ignored, so its rough glass shows the world": (
                    threshold and any(_is_frosted(node, threshold) for node in _nodes_of(material))
                ),
                Minor("Bump Map Correction is off, which is ignored: its bumps are corrected"): (
                    not own.use_bump_map_correction and _has_bumps(material)
                ),
                "its bumps are shaded as from Blender 4.5 on, and so are brighter where light grazes them": (
                    versions.BUMPS_FADE_SOONER
                    and own.use_bump_map_correction
                    and _has_diffuse_bumps(material)
                ),
                "a Roughness under 0.03 is rendered as 0, so lamps of no size leave no highlight on it": (
                    self._has_lamp_of_no_size and any(map(_is_nearly_smooth, _nodes_of(material)))
                ),
                Minor("Cubic interpolation is ignored, and its grids are interpolated linearly"): (
                    own.volume_interpolation == "CUBIC"
                    and self._has_grids
                    and _has_output(material, "Volume")
                ),
                _HOMOGENEOUS: getattr(own, "homogeneous_volume", False) and _volume_varies(material),
                _VOLUME_STEPS: self._takes_steps
                and own.volume_step_rate > 1
                and (_volume_varies(material) or (self._has_grids and _has_output(material, "Volume"))),
            }
        )

    def world(self, world: Any) -> list[str]:
        if not self._cycles:
            return []
        own = world.cycles
        return unmet(
            {
                "its Max Bounces is ignored, and it lights every bounce": (
                    own.sampling_method != "NONE" and own.max_bounces < in_force(self._scene, "max_bounces")
                ),
                "Cast Shadow is off, which is ignored: objects still block its light": (
                    not getattr(own, "use_shadows", True)
                ),
                _SHADOW_CAUSTICS: own.is_caustics_light,
                _HOMOGENEOUS: getattr(own, "homogeneous_volume", False) and _volume_varies(world),
                _VOLUME_STEPS: self._takes_steps and own.volume_step_size > 1 and _volume_varies(world),
            }
        )


def _owners(depsgraph: Any) -> Iterator[tuple[str, str, Any]]:
    """Each with its kind in the table, and the subject of its notes."""
    scene, layer = depsgraph.scene_eval, depsgraph.view_layer_eval
    yield "scene", f"Scene '{scene.name_full}'", scene
    yield "layer", f"View layer '{layer.name}'", layer
    if world := layer.world_override or scene.world:
        yield "world", f"World '{world.name_full}'", world
    if scene.camera and scene.camera.type == "CAMERA":
        yield "camera", f"Camera '{scene.camera.name_full}'", scene.camera.data
    if override := layer.material_override:
        yield "material", f"Material '{override.name_full}'", override
    for one in depsgraph.ids:
        if isinstance(one, bpy.types.Object) and one.type == "LIGHT":
            yield "object", f"Lamp '{one.name_full}'", one
            yield "light", f"Lamp '{one.name_full}'", one.data
        elif isinstance(one, bpy.types.Object):
            yield "object", f"Object '{one.name_full}'", one
        elif isinstance(one, bpy.types.Material) and not override:
            yield "material", f"Material '{one.name_full}'", one


def notes_on(depsgraph: Any, parts: Collection[Part]) -> Notes:
    """`parts` are the kinds of geometry that were read. The time goes by objects, and not by instances."""
    notes, survey, new = Notes(), _Survey(depsgraph, parts), NewProperties()
    for kind, subject, owner in _owners(depsgraph):
        if rules := getattr(survey, kind, None):
            notes.add(subject, rules(owner))
        notes.add(subject, new.notes_on(kind, owner))
    return notes
