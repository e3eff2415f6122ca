"""Whole scenes, against Cycles."""

import math
from typing import Any

import bpy
import numpy as np
from building import (
    SKY,
    Nodes,
    add_camera,
    add_image,
    add_lamp,
    add_mesh,
    add_object,
    add_stage,
    material,
    material_nodes,
    matte,
    set_all,
    set_world,
    world_nodes,
)
from harness import SCRATCH, BlenderTest, Picture, errors, new_scene, notes, render


class Scenes(BlenderTest):
    def test_default_cube(self) -> None:
        new_scene(empty=False)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_the_comparison_sees_a_small_error(self) -> None:
        scene = new_scene(empty=False)
        before = render().colour
        scene.camera.data.shift_x = 1 / 64
        self.assertGreater(errors(render().colour, before)[1], 0.1)

    def test_product_shot(self) -> None:
        new_scene(samples=128)
        set_world((0.02, 0.02, 0.02))
        add_mesh("plane", material("BsdfPrincipled", {"Base Color": (0.5, 0.5, 0.5)}), size=3)
        paint = material(
            "BsdfPrincipled", {"Base Color": (0.6, 0.05, 0.04), "Coat Weight": 1, "Coat Roughness": 0.2}
        )
        box = add_mesh("cube", paint, size=0.1, location=(0, 0, 0.05), rotation=(0, 0, 0.6))
        set_all(box.modifiers.new("", "BEVEL"), width=0.012, segments=3)
        gold = material("BsdfPrincipled", {"Base Color": (0.9, 0.6, 0.2), "Metallic": 1, "Roughness": 0.35})
        add_mesh("uv_sphere", gold, smooth=True, radius=0.05, location=(0.14, 0.25, 0.05))
        add_mesh("cylinder", matte((0.1, 0.3, 0.7)), radius=0.015, depth=0.1, location=(-0.06, -0.2, 0.05))
        add_lamp("AREA", (-0.5, -0.4, 0.6), energy=6, shape="RECTANGLE", size=0.6, size_y=0.3).scale.x = 1.5
        add_lamp("AREA", (0.6, -0.1, 0.3), energy=2, shape="DISK", size=0.4, color=(0.7, 0.8, 1))
        camera = add_camera(
            (0, -0.55, 0.18), (0, 0, 0.04), lens=55, shift_x=0.06, shift_y=0.04, clip_start=0.01
        )
        set_all(camera.data.dof, use_dof=True, focus_object=box, aperture_fstop=0.7)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_lamplit_room(self) -> None:
        new_scene(samples=48)
        add_mesh("cube", matte((0.6, 0.55, 0.5)), location=(0, 0, 1.4), scale=(2.5, 3, 1.4))
        add_mesh("cube", matte((0.4, 0.2, 0.1)), location=(0.6, 1, 0.35), scale=(0.8, 0.5, 0.35))
        add_mesh("plane", material("Emission", {"Color": (0.4, 0.6, 1), "Strength": 3}), size=0.7,
                 location=(-2.45, 1.6, 1.5), rotation=(0, math.pi / 2, 0))  # fmt: skip
        add_lamp("POINT", (-1.2, 1.8, 1.6), energy=25, shadow_soft_size=0.08, color=(1, 0.8, 0.6))
        add_lamp("SPOT", (0.6, 0.6, 2.6), (0.9, 1.6, 0), energy=120, spot_size=1, spot_blend=0.4)
        add_camera((0, -2.8, 1.4), (0, 1, 1), lens=24)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_instances(self) -> None:
        scene = new_scene(samples=16)
        add_stage()
        monkey = add_mesh("monkey", matte((0.7, 0.2, 0.1)), smooth=True, size=0.9, location=(-1.6, 0, 0.5))
        set_all(monkey.modifiers.new("", "SUBSURF"), levels=0, render_levels=2)
        group = bpy.data.collections.new("Group")
        group.objects.link(monkey)
        copy = add_object("Mirrored", None, (0, 1, 0))
        set_all(copy, instance_type="COLLECTION", instance_collection=group, scale=(-1.2, 1, 1.6))
        grid = add_mesh("grid", x_subdivisions=5, y_subdivisions=5, size=2, location=(0, -0.5, 0.12))
        set_all(grid, instance_type="VERTS", show_instancer_for_render=False)
        add_mesh("ico_sphere", matte((0.1, 0.5, 0.2)), subdivisions=4, radius=0.12).parent = grid
        # The same mesh with a material of the object's own.
        twin = add_object("Twin", monkey.data, (0, 1.5, 1.2))
        set_all(twin.material_slots[0], link="OBJECT", material=matte((0.1, 0.2, 0.8)))
        text = add_object(
            "Text", set_all(bpy.data.curves.new("", "FONT"), body="Eq", extrude=0.1), (1.2, -1, 0)
        )
        text.data.materials.append(matte((0.05, 0.05, 0.05)))
        add_mesh("cube", size=1, location=(0, -2, 1)).hide_render = True
        scene.frame_set(1)
        self.assert_like_cycles()

    def test_geometry_nodes(self) -> None:
        new_scene(samples=16)
        add_stage()
        tree = bpy.data.node_groups.new("", "GeometryNodeTree")
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        kinds = ("MeshGrid", "MeshCone", "SetMaterial", "InstanceOnPoints")
        grid, cone, paint, place = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
        grid.inputs["Size X"].default_value, paint.inputs["Material"].default_value = (
            3,
            matte((0.7, 0.1, 0.5)),
        )
        place.inputs["Scale"].default_value = (0.4, 0.4, 0.6)
        tree.links.new(grid.outputs[0], place.inputs["Points"])
        tree.links.new(cone.outputs[0], paint.inputs[0])
        tree.links.new(paint.outputs[0], place.inputs["Instance"])
        tree.links.new(place.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
        add_mesh("cube", location=(0, 0, 0.01)).modifiers.new("", "NODES").node_group = tree
        self.assert_like_cycles()

    def test_procedural_material(self) -> None:
        new_scene()
        floor = add_stage()
        nodes = material_nodes("Marble")
        noise = nodes.new("TexNoise", {"Scale": 2.5})
        ramp = nodes.new("ValToRGB", {"Fac": noise})
        set_all(ramp.color_ramp.elements[0], position=0.42, color=(0.7, 0.05, 0.02, 1))
        set_all(ramp.color_ramp.elements[1], position=0.58, color=(0.1, 0.5, 0.8, 1))
        bump = nodes.new("Bump", {"Height": noise, "Distance": 0.5, "Strength": 0.7})
        marble = nodes.output(nodes.new("BsdfPrincipled", {"Base Color": ramp, "Normal": bump}))
        add_mesh("uv_sphere", marble, smooth=True, location=(0, 0, 1), calc_uvs=False).scale.x = 1.4
        nodes = material_nodes("Tiles")
        place = nodes.new("NewGeometry").outputs["Position"]
        tiles = nodes.new("TexChecker", {"Vector": place, "Scale": 0.6})
        floor.data.materials[0] = nodes.output(nodes.new("BsdfDiffuse", {"Color": tiles}))
        floor.location, floor.scale = (0.4, 0, -0.01), (0.5, 0.5, 1)
        self.assert_bumps_like_cycles("Marble")

    def test_animation(self) -> None:
        scene = new_scene(samples=16)
        add_stage()
        paint = matte()
        colour = paint.node_tree.nodes["Diffuse BSDF"].inputs["Color"]
        cube = add_mesh("cube", paint, size=1.4)
        twist = cube.modifiers.new("", "SIMPLE_DEFORM")
        sun = bpy.data.lights["SUN"]
        for frame, side in ((1, -1), (3, 1)):
            cube.location, twist.angle, sun.energy = (side, 0, 0.7), side, 3 + side
            colour.default_value = (0.4 + 0.3 * side, 0.3, 0.4 - 0.3 * side, 1)
            scene.camera.data.lens = 45 + 5 * side
            animated = {"location": cube, "angle": twist, "energy": sun, "default_value": colour}
            for path, owner in (animated | {"lens": scene.camera.data}).items():
                owner.keyframe_insert(path, frame=frame)
        scene.frame_end = 3
        frames = {}
        for engine in ("EQUILUX", "CYCLES"):
            scene.render.engine, scene.render.filepath = engine, str(SCRATCH / f"{engine}#")
            bpy.ops.render.render(animation=True)
            frames[engine] = [Picture(SCRATCH / f"{engine}{frame}.exr").colour for frame in (1, 2, 3)]
        for ours, theirs in zip(frames["EQUILUX"], frames["CYCLES"], strict=True):
            self.assert_agrees(ours, theirs)
        self.assertGreater(errors(frames["CYCLES"][0], frames["CYCLES"][1])[1], 0.3)

    def test_orthographic_camera_in_a_border(self) -> None:
        scene = new_scene(empty=False, samples=32)
        set_all(
            scene.camera.data, type="ORTHO", ortho_scale=5, shift_x=-0.1, shift_y=0.15, sensor_fit="VERTICAL"
        )
        set_all(scene.render, use_border=True, border_min_x=0.25, border_max_y=0.5)
        self.assert_like_cycles()

    def test_panorama(self) -> None:
        new_scene(samples=16)
        add_camera((0, -4, 0.5), (0, 0, 0), lens=16)
        add_mesh("uv_sphere", matte(), smooth=True)
        u, v = np.meshgrid(np.linspace(0, 1, 64), np.linspace(0, 1, 32))
        image = add_image(np.dstack([3 * u**3, v, 2 * (1 - u) * v**2]) + 0.05, is_float=True)
        nodes = world_nodes()
        turned = nodes.new("Mapping", {"Vector": nodes.new("TexCoord"), "Rotation": (0, 0, 0.8)})
        texture = nodes.new("TexEnvironment", {"Vector": turned}, image=image)
        nodes.output(nodes.new("Background", {"Color": texture, "Strength": 0.7}))
        self.assert_like_cycles()

    def test_sky(self) -> None:
        new_scene()
        add_camera((0, -6, 1), (0, 0, 1), lens=24)
        add_mesh("plane", matte(), size=8)
        add_mesh("cube", matte(), location=(0, 0, 1), rotation=(0, 0, 0.7))
        nodes = world_nodes()
        sky = nodes.new("TexSky", **SKY)
        nodes.output(nodes.new("Background", {"Color": sky, "Strength": 0.03}))
        self.assert_like_cycles()

    def test_ray_visibility(self) -> None:
        for ray in ("camera", "shadow", "diffuse", "glossy", "transmission"):
            with self.subTest(ray):
                new_scene(samples=16)
                floor = add_stage()
                bpy.data.lights["SUN"].angle = 0
                cube = add_mesh("cube", matte((0.8, 0.1, 0.1)), size=1.6, location=(0, 0.5, 1.1))
                if ray == "glossy":
                    floor.data.materials[0] = material(
                        "BsdfAnisotropic", {"Color": (1, 1, 1), "Roughness": 0}
                    )
                    # Cycles finds the light that the floor mirrors onto the cube only if the sun is wide.
                    bpy.data.lights["SUN"].angle = 0.6
                    bpy.context.scene.cycles.samples = bpy.context.scene.equilux.samples = 256
                if ray == "shadow":
                    set_world((0, 0, 0))  # Cycles would still let the cube hide part of it
                if ray == "diffuse":
                    set_world((2, 2, 2))
                if ray == "transmission":
                    glass = material("BsdfGlass", {"Color": (1, 1, 1), "Roughness": 0})
                    pane = add_mesh("cube", glass, location=(0, -4, 2.2), scale=(0.4, 0.02, 0.4))
                    pane.visible_shadow = False
                seen = render().colour
                setattr(cube, f"visible_{ray}", False)
                unseen = render().colour
                self.assert_agrees(unseen, render("CYCLES").colour)
                self.assertGreater(errors(seen, unseen)[1], 0.2)

    def test_artefacts_of_cycles_are_named(self) -> None:
        new_scene(samples=1)
        add_stage()
        for colour in ((1, 0, 0), (0, 1, 0)):
            add_mesh("cube", matte(colour))
        add_mesh("cube", matte(), location=(2, 0, 0)).visible_shadow = False
        nodes = material_nodes("Mist")
        add_mesh(
            "cube", nodes.output(nodes.new("VolumeScatter", {"Density": nodes.new("TexNoise")}), "Volume")
        )
        render()
        has_steps = ["Material 'Mist'"] if bpy.app.version < (5, 0) else []
        self.assertEqual(sorted(notes()), [*has_steps, "Object 'Cube.001'", "Object 'Cube.002'"])

    def test_lamp_colours_and_units(self) -> None:
        new_scene()
        add_camera((0, -1, 9), (0, 0, 0))
        add_mesh("plane", matte(), size=12)
        has_units = bpy.app.version >= (4, 5)
        warm: dict[str, Any] = (
            {"exposure": 1, "use_temperature": True, "temperature": 3000} if has_units else {}
        )
        by_area: dict[str, Any] = {"normalize": False} if has_units else {}
        add_lamp("POINT", (-2, 1, 1), energy=10, **warm)
        add_lamp("POINT", (2, 1, 1), energy=30, shadow_soft_size=0.2, **by_area)
        add_lamp("AREA", (2, -1.5, 1), (2, -1.5, 0), energy=30, size=0.5, **by_area)
        nodes = Nodes(add_lamp("POINT", (-2, -1.5, 1), energy=10).data)
        nodes.output(nodes.new("Emission", {"Color": nodes.new("Blackbody", {0: 9000}), "Strength": 2}))
        self.assert_like_cycles()
