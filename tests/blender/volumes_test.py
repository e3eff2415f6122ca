"""Volumes in meshes, in grids and in the world."""

from types import SimpleNamespace
from typing import Any
from unittest import mock

import bpy
import numpy as np
from building import (
    Nodes,
    add_lamp,
    add_mesh,
    add_modifier,
    add_object,
    glowing,
    look_down,
    material_nodes,
    set_all,
)
from harness import SCRATCH, Array, BlenderTest, module, new_scene, notes, render


def medium(kind: str, inputs: dict[str, Any], nodes: Nodes | None = None, **modes: Any) -> Any:
    nodes = nodes or material_nodes(kind)
    if surface := nodes.tree.nodes.get("Principled BSDF"):
        nodes.tree.nodes.remove(surface)
    return nodes.output(nodes.new(kind, inputs, **modes), "Volume")


def save_grid(source: Any, name: str) -> None:
    """Those that its geometry nodes make."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.parent and instance.parent.original == source:
            instance.object.data.grids.save(str(SCRATCH / name))


def add_volume(material: Any, location: tuple[float, float, float], **settings: Any) -> Any:
    volume = set_all(bpy.data.volumes.new("Volume"), **settings)
    volume.materials.append(material)
    return add_object("Volume", volume, location)


class StoredGrid(list[float]):
    def foreach_get(self, target: Array) -> None:
        target[:] = self


class Volumes(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(samples=32)
        look_down(8)

    def test_nodes_in_meshes_and_in_the_world(self) -> None:
        # Two meshes of different sizes share the material, and each has its own generated coordinates.
        nodes = material_nodes()
        shared = medium(
            "Emission", {"Color": nodes.new("TexCoord").outputs["Generated"], "Strength": 0.5}, nodes
        )
        add_mesh("cube", shared, location=(-2.8, 1.5, 0))
        add_mesh("cube", shared, location=(0, 1.5, 0), scale=(1.5, 0.5, 1))
        glow = {"Blackbody Intensity": 1, "Temperature": 1100, "Density": 0.3}
        add_mesh("cube", medium("VolumePrincipled", glow), location=(2.8, 1.5, 0))
        phase: dict[str, Any] = {"phase": "RAYLEIGH"} if bpy.app.version >= (4, 3) else {}
        add_mesh(
            "cube", medium("VolumeScatter", {"Color": (0.9, 0.5, 0.2)}, **phase), location=(-2.8, -1.5, 0)
        )
        # A shader for surfaces does nothing in a volume.
        add_mesh("cube", medium("BsdfDiffuse", {}), location=(0, -1.5, 0))
        world = Nodes(self.scene.world)
        height = world.new("SeparateXYZ", {0: world.new("NewGeometry").outputs["Position"]}).outputs["X"]
        medium(
            "VolumeAbsorption", {"Density": world.new("MapRange", {0: height, 1: -4, 2: 4, 4: 0.3})}, world
        )
        add_mesh("plane", glowing((0.5, 0.5, 0.5)), size=10, location=(0, 0, -1.5))
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_volume_bounces(self) -> None:
        add_mesh("cube", medium("VolumeScatter", {"Color": (1, 1, 1), "Density": 0.5}), size=5)
        add_lamp("SUN", (1, 0, 2), energy=2)
        self.scene.cycles.volume_bounces = 1
        self.assert_like_cycles()

    def test_grids_of_files_sequences_and_modifiers(self) -> None:
        nodes = material_nodes()
        by_info = medium("Emission", {"Strength": nodes.new("VolumeInfo").outputs["Density"]}, nodes)
        cone = add_mesh("cone", location=(-2.5, 1.5, 0), rotation=(0, 1.5, 0))
        made = add_modifier(cone, by_info, ("MeshToVolume", {"Voxel Amount": 16, "Density": 0.7}))
        save_grid(made, "cone_0002.vdb")
        save_grid(
            add_modifier(add_mesh("cube", size=1.5), None, ("MeshToVolume", {"Voxel Amount": 12})),
            "cone_0001.vdb",
        )
        path = str(SCRATCH / "cone_0001.vdb")
        ink = medium("VolumePrincipled", {"Color": (0.8, 0, 0), "Density": 1.5})
        for y, space in ((1.5, "OBJECT"), (-1.5, "WORLD")):
            volume = add_volume(
                ink, (2.3, y, 0), filepath=path, is_sequence=True, frame_duration=2, frame_offset=1
            )
            volume.scale, volume.data.render.space = (1.5, 1.5, 1.5), space
        names = {
            "Density Attribute": "",
            "Color Attribute": "density",
            "Color": (0, 1, 0),
            "Absorption Color": (1, 1, 1),
        }
        add_volume(medium("VolumePrincipled", names | {"Density": 3}), (-2.5, -1.5, 0), filepath=path)
        if bpy.app.version >= (5, 0):
            # Cycles loses the light of such a pure ink, unless it steps through volumes as it used to.
            render()
            self.assert_noted("Material 'VolumePrincipled'", "Cycles loses when a channel")
            self.scene.cycles.volume_biased = True
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_coarse_grids_lie_where_this_cycles_has_them(self) -> None:
        made = add_modifier(add_mesh("cube", size=4), None, ("MeshToVolume", {"Voxel Amount": 5}))
        save_grid(made, "coarse.vdb")
        made.hide_render = True
        ink = medium("VolumePrincipled", {"Color": (0.1, 0.1, 0.1)})
        add_volume(ink, (0, 0, 0), filepath=str(SCRATCH / "coarse.vdb"))
        self.scene.equilux.samples = self.scene.cycles.samples = 128
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_a_volume_that_cannot_be_shown_is_listed(self) -> None:
        add_modifier(add_mesh("cube"), glowing((1, 1, 1)), ("MeshToVolume", {"Voxel Amount": 8}))
        add_volume(None, (0, 0, 0), filepath=str(SCRATCH / "lost.vdb"))
        self.scene.equilux.samples = 1
        render()
        self.assertEqual(
            notes(),
            {
                "Material 'Glow'": ["its surface is left out where it fills a grid"],
                "Object 'Cube'": ["it is left out, since no volume shader reads any of its grids"],
                "Object 'Volume'": ["its grids cannot be read: lost.vdb not found"],
            },
        )

    def test_smoke_fills_its_domain(self) -> None:
        """`bpy` cannot simulate, so the domain's settings are a stand-in."""
        density = np.zeros((2, 6, 16), np.float32)  # by z, y and x
        density[:, 4:, 10:] = 0.5
        domain = SimpleNamespace(domain_resolution=(8, 3, 1), use_noise=True, noise_scale=2, clipping=1e-6)
        set_all(domain, cache_frame_start=1, cache_frame_end=1, density_grid=StoredGrid(density.ravel()))
        domain.color_grid = StoredGrid((density[..., None] * (1, 0.5, 0, 1)).ravel())
        for name in ("parts", "volumes"):
            self.enterContext(mock.patch.object(module(name), "smoke_domain", return_value=domain))
        nodes = material_nodes()
        info = nodes.new("VolumeInfo").outputs
        add_mesh(
            "cube",
            medium("Emission", {"Color": info["Color"], "Strength": info["Density"]}, nodes),
            scale=(4, 3, 1),
        )
        light = render().colour - 0.2
        # Each voxel is 4 pixels wide and 8 high, and the smoke is 2 deep.
        np.testing.assert_allclose(light[4:12, 44:60].mean(axis=(0, 1)), (1, 0.5, 0), atol=0.08)
        np.testing.assert_allclose([light[20:].max(), light[:, :38].max()], 0, atol=1e-3)
