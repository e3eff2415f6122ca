"""Motion blur, against Cycles. Everything glows, so that few samples are enough."""

from typing import Any

import numpy as np
from building import (
    add_curves,
    add_mesh,
    add_modifier,
    add_object,
    animate,
    glowing,
    look_down,
    set_all,
    store,
)
from harness import BlenderTest, new_scene, notes, render


def add_sliding_square(y: float, material: Any) -> Any:
    square = add_mesh("plane", material, size=0.7)
    animate(square, "location", (-4, y, 0), (-3, y, 0), (-0.5, y, 0))
    return square


class MotionBlur(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(samples=64)
        set_all(self.scene.render, use_motion_blur=True, motion_blur_shutter=1.5)
        self.camera, self.glow = look_down(8), glowing((1, 0.6, 0.3))

    def test_objects_and_their_switches(self) -> None:
        add_sliding_square(2, self.glow)
        add_sliding_square(1, self.glow).cycles.use_motion_blur = False
        grid = set_all(add_sliding_square(-1.5, None), instance_type="VERTS", show_instancer_for_render=False)
        add_mesh("plane", self.glow, size=0.4).parent = grid
        # It turns too far for one step to tell which way.
        blade = add_mesh("plane", self.glow, size=1, location=(1, 0, 0))
        blade.data.transform(blade.matrix_world)
        set_all(blade, location=(2, 0, 0), scale=(1, 0.6, 1)).cycles.motion_steps = 2
        animate(blade, "rotation_euler", (0, 0, -4), (0, 0, 0), (0, 0, 1))
        self.scene.frame_set(1)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_the_camera_and_the_shutter_s_position(self) -> None:
        add_mesh("plane", self.glow, size=2)
        animate(self.camera, "location", (0, -2, 8), (0, 0, 8), (2, 0, 8), (2, 2, 8))
        self.scene.render.motion_blur_position = "START"
        self.scene.frame_set(1)
        render()
        self.assertEqual(self.scene.frame_current_final, 1)
        self.assert_like_cycles()

    def test_what_deforms(self) -> None:
        for x in (-3, -1.5):
            square = add_mesh("plane", self.glow, size=1, location=(x, 0, 0), smooth=True)
            square.shape_key_add()
            key = square.shape_key_add()
            for point in key.data:
                point.co.y += 3
            animate(set_all(key, slider_min=-1), "value", -1, 0, 0.5)
        square.cycles.use_deform_motion = False
        drops = add_mesh("plane", size=0.8, location=(0.3, 0, 0))
        store(drops.data, "velocity", "POINT", np.tile((0, 30, 0), (4, 1)))
        add_modifier(drops, self.glow, ("MeshToPoints", {"Radius": 0.3}))
        strand = add_curves([[(2.5, step / 2, 0) for step in range(-4, 5)]], 0.4, self.glow)
        tree = add_modifier(strand, self.glow, ("SetPosition", {})).modifiers[0].node_group
        animate(
            tree.nodes["Set Position"].inputs["Offset"], "default_value", (-1, 0, 0), (0, 0, 0), (1, 0, 0)
        )
        self.scene.frame_set(1)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_a_change_of_topology_is_listed(self) -> None:
        row = add_object("Row", add_mesh("plane", self.glow).data, (0, 0, 1))
        animate(row.modifiers.new("", "ARRAY"), "count", 1, 3, 5)
        self.scene.equilux.samples = 1
        self.scene.frame_set(1)
        render()
        text = "its shape is not blurred, since its points come and go and have no velocity attribute"
        self.assertEqual(notes(), {"Object 'Row'": [text]})
