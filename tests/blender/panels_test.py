"""The panels, and the order and grouping of the notes in them and in reports."""

from typing import Any

import bpy
from drawing import Drawing
from harness import BlenderTest, cycles_off, module, new_scene, render


class Panels(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(empty=False, samples=1)
        self.scene.render.film_transparent = self.scene.render.use_motion_blur = True
        self.own_names = set(self.scene.equilux.bl_rna.properties.keys()) - {"rna_type", "name"}
        self.overruled = module("cycles_settings").OVERRULED

    def draw_all(self, *left_out: str) -> Drawing:
        cube, camera = bpy.data.objects["Cube"], self.scene.camera.data
        camera.type = "PANO"
        for subject in ("Material 'Material'", "Object 'Cube'"):
            module("notes").latest.add(subject, ["a note"])
        panels = [panel for panel in module("panels").PANELS if panel.__name__ not in left_out]
        members = {"material": cube.active_material, "light": bpy.data.lights[0], "world": self.scene.world}
        return Drawing(*panels, object=cube, camera=camera, **members)

    def test_they_draw_properties_that_exist(self) -> None:
        bpy.ops.equilux.find_devices()
        module("devices").preferences().manual_ratio = True
        render()
        for name in self.overruled:
            setattr(self.scene.equilux, name, getattr(self.scene.equilux, name))
        drawing = self.draw_all()
        self.assertEqual(drawing.names_of(self.scene.equilux), self.own_names)
        self.assertLessEqual(
            {"weight", "work_group", "manual_ratio", "is_shadow_catcher", "use_soft_falloff", "fisheye_lens"},
            {name for _, name in drawing.properties},
        )
        self.assertEqual(drawing.layout.progress.call_args.kwargs["text"], "100.0% of the work")
        self.assertRegex("\n".join(drawing.labels), r"[\d.]+ Msamples/s")
        self.assertIn("Material 'Material', Object 'Cube': a note", drawing.labels)
        self.assertEqual(drawing.labels.count("a note"), 2)

    def test_a_button_overrules_cycles_from_its_value_and_then_follows_it_again(self) -> None:
        def options() -> Any:
            return module("settings").render_options(self.scene, (8, 8), viewport=False)

        own, cycles = self.scene.equilux, self.scene.cycles
        own.property_unset("samples")
        cycles.samples, cycles.use_adaptive_sampling, cycles.max_bounces, cycles.seed = 7, True, 1024, 3
        before, drawing = options(), self.draw_all()
        self.assertEqual(drawing.names_of(own), {"bvh", "exact"})
        self.assertLessEqual(
            {one for some in self.overruled.values() for one in some}, drawing.names_of(cycles)
        )
        for name in self.overruled:
            bpy.ops.equilux.toggle_overrule(setting=name)
            self.assertIn(name, self.draw_all().names_of(own))
        cycles.samples = 9
        self.assertEqual(options(), before | {"filter-glossy": "0"})
        for name in self.overruled:
            bpy.ops.equilux.toggle_overrule(setting=name)
        self.assertEqual(options(), before | {"spp": "9"})

    def test_without_cycles_they_show_equiluxs_own_settings(self) -> None:
        with cycles_off():
            drawing = self.draw_all("EQUILUX_PT_object_motion_blur")
            self.assertEqual(drawing.names_of(self.scene.equilux), self.own_names)

    def test_what_changes_the_picture_comes_first_and_each_text_once(self) -> None:
        notes = module("notes")
        found = notes.Notes()
        found.add("Scene 'A'", notes.unmet({notes.Minor("slight"): True, "absent": False}))
        for number in range(50):
            found.add(f"Object '{number}'", [notes.Minor("faint"), "plain", "plain"])
        found.add("Lamp 'B'", ["dark"])
        many = "Object '0', Object '1', Object '2' and 47 more"
        self.assertEqual(
            found.lines(),
            [f"{many}: plain", "Lamp 'B': dark", f"Minor differences: Scene 'A': slight; {many}: faint"],
        )
        notes.publish(found)
        labels = Drawing(module("note_panels").EQUILUX_PT_notes).labels
        self.assertEqual(
            [label.rpartition(": ")[2] for label in labels],
            ["plain", "dark", "Minor Differences (2)", "slight", "faint"],
        )
