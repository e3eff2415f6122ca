"""Every property is followed, has no effect on Cycles' picture, or is listed when it is set."""

from collections import Counter
from dataclasses import replace
from operator import attrgetter
from typing import Any
from unittest import mock

import bpy
from building import add_mesh, material_nodes, set_all, world_nodes
from harness import BlenderTest, module, new_scene, notes, render

Change = dict[str, Any]
"""Values, by the table's paths."""

SIMPLIFY: Change = {"scene.render.use_simplify": True}
FAST_GI: Change = {"scene.cycles.use_fast_gi": True}
GLASS: Change = {"scene.render.film_transparent": True, "scene.cycles.film_transparent_glass": True}
DISTANCE_CULL: Change = {"scene.cycles.use_distance_cull": True, "object.cycles.use_distance_cull": True}
DENOISING_DATA: Change = {"layer.cycles.denoising_store_passes": True}
STEPS: Change = {"scene.cycles.volume_biased": True}

# A property, a value that is listed, some of the note's words, and what else it takes to have an effect.
CASES: list[tuple[str, Any, str, Change]] = [
    ("scene.cycles.use_fast_gi", True, "Fast GI", {}),
    ("scene.cycles.fast_gi_method", "ADD", "Fast GI", FAST_GI | {"scene.cycles.ao_bounces_render": 0}),
    ("scene.cycles.texture_limit_render", "128", "textures", SIMPLIFY),
    ("scene.cycles.texture_resolution_render", 0.5, "textures", SIMPLIFY),
    ("scene.cycles.use_pixel_jitter", True, "Pixel Jitter", {}),
    ("scene.cycles.volume_step_rate", 4, "volume steps", STEPS),
    ("scene.cycles.volume_max_steps", 4, "volume steps", STEPS),
    ("scene.cycles.film_transparent_roughness", 0.5, "Roughness Threshold", GLASS),
    ("scene.cycles_curves.shape", "RIBBONS", "Shape of curves", {}),
    ("object.cycles.use_camera_cull", True, "Culling", SIMPLIFY | {"scene.cycles.use_camera_cull": True}),
    ("scene.render.use_simplify", True, "Culling", DISTANCE_CULL),
    ("object.shadow_terminator_shading_offset", 0.2, "Terminator", {}),
    ("object.shadow_terminator_geometry_offset", 0.5, "Terminator", {}),
    ("lamp.is_shadow_catcher", False, "Shadow Catcher", {"object.is_shadow_catcher": True}),
    ("light.cycles.is_caustics_light", True, "Shadow Caustics", {}),
    ("material.use_transparent_shadow", False, "Transparent Shadows", {}),
    ("material.cycles.use_bump_map_correction", False, "Bump Map Correction", {}),
    ("material.cycles.volume_interpolation", "CUBIC", "Cubic", {}),
    ("material.cycles.homogeneous_volume", True, "Homogeneous", {}),
    ("material.cycles.volume_step_rate", 4, "volume steps", STEPS),
    ("world.cycles.max_bounces", 1, "Max Bounces", {}),
    ("world.cycles.use_shadows", False, "Cast Shadow", {}),
    ("world.cycles.is_caustics_light", True, "Shadow Caustics", {}),
    ("world.cycles.homogeneous_volume", True, "Homogeneous", {}),
    ("world.cycles.volume_step_size", 4, "volume steps", STEPS),
    ("layer.cycles.pass_render_time", True, "Render Time", {}),
    ("layer.cycles.use_pass_volume_scatter", True, "Volume Scatter", {}),
    ("layer.cycles.use_pass_volume_transmit", True, "Volume Transmit", {}),
    ("layer.cycles.use_pass_volume_majorant", True, "Volume Majorant", {}),
    ("layer.cycles.denoising_store_motion_passes", True, "denoising motion", {}),
    ("layer.cycles.denoising_pass_follow_reflections", False, "Denoising Data", DENOISING_DATA),
]
if bpy.app.version < (4, 5):
    CASES += [
        ("object.cycles.shadow_terminator_offset", 0.2, "Terminator", {}),
        ("object.cycles.shadow_terminator_geometry_offset", 0.5, "Terminator", {}),
    ]


def fill_with_clouds(nodes: Any) -> Any:
    return nodes.output(nodes.new("VolumeScatter", {"Density": nodes.new("TexNoise")}), "Volume")


class Unfollowed(BlenderTest):
    def setUp(self) -> None:
        scene = self.scene = new_scene(empty=False, samples=1)
        cube, lamp = bpy.data.objects["Cube"], bpy.data.objects["Light"]
        self.owners = mock.Mock(scene=scene, layer=bpy.context.view_layer, camera=scene.camera.data)
        self.owners.configure_mock(object=cube, lamp=lamp, light=lamp.data)
        self.owners.configure_mock(material=cube.active_material, world=scene.world)

    def give_everything_an_effect(self) -> None:
        nodes = material_nodes()
        inputs = {"Alpha": 0.5, "Transmission Weight": 1, "Roughness": 0.3, "Normal": nodes.new("Bump")}
        nodes.output(nodes.new("BsdfPrincipled", inputs))
        self.owners.material = self.owners.object.data.materials[0] = fill_with_clouds(nodes)
        self.owners.world = fill_with_clouds(world_nodes())
        self.scene.cycles_curves.shape = "THICK"

    def change(self, values: Change) -> Change:
        """Returns what it replaced, which is nothing where this Blender lacks the property."""
        before = {}
        for path, value in values.items():
            way, _, name = path.rpartition(".")
            if hasattr(owner := attrgetter(way)(self.owners), name):
                before[path] = getattr(owner, name)
                setattr(owner, name, value)
                owner.id_data.update_tag()  # a script's change to Cycles' settings does not do that
        return before

    @staticmethod
    def lines(*parts: str) -> Any:
        """Only an engine is given a render's graph, so a viewport's stands in for it."""
        real = bpy.context.evaluated_depsgraph_get()
        members = {name: getattr(real, name) for name in ("ids", "scene_eval", "view_layer_eval")}
        return module("unfollowed").notes_on(mock.Mock(mode="RENDER", **members), parts).lines()

    def test_every_property_of_this_blender_is_in_one_class(self) -> None:
        table, new = module("property_table").TABLE, module("new_properties")
        kinds = {path.partition(".")[0] for path in table}
        owners = [(kind, getattr(self.owners, kind)) for kind in kinds]
        owners += [("light", bpy.data.lights.new("", shape)) for shape in ("SPOT", "SUN", "AREA")]
        structs = [found for owner in owners for found in new.structs_of(*owner)]
        self.assertEqual({path for path, _ in structs}, table.keys())
        self.assert_no_failures(
            [
                f"{path}.{one.identifier} is in no class"
                for path, it in structs
                for one in new.unclassed(path, it)
            ]
            + [
                f"{path}.{name} is in {count} classes"
                for path, row in table.items()
                for name, count in Counter(row.names()).items()
                if count > 1
            ]
        )

    def test_a_property_that_the_table_lacks_is_listed_once_it_is_set(self) -> None:
        table = module("property_table").TABLE
        row = table["scene.cycles"]
        older = replace(row, no_effect=row.no_effect.replace("use_light_tree", ""))
        self.enterContext(mock.patch.dict(table, {"scene.cycles": older}))
        self.assertEqual(self.lines(), [])
        self.change({"scene.cycles.use_light_tree": False})
        self.assertRegex(self.lines()[0], "Scene 'Scene': Light Tree is ignored, since it came with a later")

    def test_each_setting_is_listed_when_it_is_set(self) -> None:
        self.give_everything_an_effect()
        # An older Blender's bumps are listed whatever is set.
        usual = self.lines("CURVES", "VOLUME")
        self.assertEqual(["its bumps" in line for line in usual], [True] if bpy.app.version < (4, 5) else [])
        for path, value, words, others in CASES:
            before = self.change(others)
            with self.subTest(path):
                self.assertEqual(self.lines("CURVES", "VOLUME"), usual)
                if own := self.change({path: value}):
                    before |= own
                    (line,) = (line for line in self.lines("CURVES", "VOLUME") if line not in usual)
                    self.assertRegex(line, words)
                else:  # only another release has it
                    way, _, name = path.rpartition(".")
                    self.assertIn(name, module("property_table").TABLE[way].listed.split())
            self.change(before)

    def test_a_setting_that_has_nothing_to_act_on_is_not_listed(self) -> None:
        idle = (
            "Transparent Shadows",
            "Bump Map",
            "Cubic",
            "Homogeneous",
            "volume steps",
            "Shape",
            "Roughness",
        )
        for path, value, words, others in CASES:
            if words.startswith(idle):
                self.change(others | {path: value})
        self.change(DISTANCE_CULL | {"lamp.is_shadow_catcher": False})
        material_nodes("Unused").owner.use_transparent_shadow = False
        self.assertEqual(self.lines("MESH"), [])

    def test_f12_lists_an_object_that_is_only_instanced(self) -> None:
        cube = self.owners.object
        cube.scale = (0.004,) * 3  # so that its copies do not overlap
        cube.parent = set_all(add_mesh("grid", size=0.1), instance_type="VERTS")
        self.change(SIMPLIFY | DISTANCE_CULL)
        render()
        self.assertEqual(notes()["Object 'Cube'"], ["Culling is ignored, so it is rendered wherever it is"])
