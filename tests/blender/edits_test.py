"""After each kind of edit, what a viewport would send must be what a fresh reading of the scene gives.

Nothing is rendered. Each test also says whether its edits change the picture, and whether they may cost a
walk over all the instances.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import bpy
import numpy as np
from building import (
    Nodes,
    add_image,
    add_lamp,
    add_mesh,
    add_object,
    animate,
    material_nodes,
    matte,
    set_all,
)
from harness import BlenderTest, module, new_scene

Edit = Callable[[], object]


def setting(target: Any, **values: Any) -> Edit:
    return partial(set_all, target, **values)


def setting_in_cycles(owner: Any, **values: Any) -> Edit:
    """The interface would tag it, which a script does not."""
    return lambda: (set_all(owner.cycles, **values), owner.update_tag())


def moving(*targets: Any) -> Edit:
    def move() -> None:
        for target in targets:
            target.location.x += 0.7
            target.rotation_euler.y += 0.4
            target.scale.z *= -1.5

    return move


def tagging(target: Any, name: str, value: float) -> Edit:
    """Sets a custom property, as the interface does."""

    def tag() -> None:
        target[name] = value
        target.update_tag()

    return tag


def reshaping(target: Any) -> Edit:
    def reshape() -> None:
        target.data.vertices[0].co.z += 1
        target.data.update()

    return reshape


def drive(target: Any, path: str, index: int, source: Any, expression: str = "x") -> None:
    """By the source's x."""
    driver = target.driver_add(path, index).driver
    variable = set_all(driver.variables.new(), name="x")
    set_all(variable.targets[0], id=source, data_path="location[0]")
    driver.expression = expression


def coloured_by(kind: str, output: str, **properties: Any) -> Any:
    nodes = material_nodes(kind)
    return nodes.output(nodes.new("Emission", {"Color": nodes.new(kind, **properties).outputs[output]}))


def scatter(target: Any, source: Any) -> Any:
    """On its points, by geometry nodes. Returns the node that names the source."""
    tree = bpy.data.node_groups.new("", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    start, info, instancer, end = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value = source
    tree.links.new(start.outputs[0], instancer.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], instancer.inputs["Instance"])
    tree.links.new(instancer.outputs[0], end.inputs[0])
    target.modifiers.new("", "NODES").node_group = tree
    return info


def collect(*members: Any) -> Any:
    """Into a collection that is not in the scene."""
    collection = bpy.data.collections.new("Members")
    for member in members:
        member.users_collection[0].objects.unlink(member)
        collection.objects.link(member)
    return collection


def add_instance(collection: Any) -> Any:
    return set_all(
        add_object("Instance", None, (0, 3, 0)), instance_type="COLLECTION", instance_collection=collection
    )


class Follower:
    """A viewport's, with the last scene that it has sent."""

    def __init__(self, space: Any) -> None:
        self.engine, self._space = mock.Mock(), space
        self._follower = module("scene_follower").SceneFollower()
        self._sender = module("scene_sender").SceneSender(self.engine)
        self.notes: dict[str, list[str]] = {}

    def update(self, depsgraph: Any) -> None:
        if snapshot := self._follower.follow(depsgraph, self._space):
            self._sender.send_if_changed(snapshot)
            self.notes = snapshot.notes.by_subject

    def scenes(self) -> list[Any]:
        return [call.args for call in self.engine.send.call_args_list if call.args[0]["kind"] == "scene"]


class Edits(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(empty=False)
        self.cube, self.lamp = bpy.data.objects["Cube"], bpy.data.objects["Light"]
        self.area = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
        self.follower = Follower(self.area.spaces[0])
        self.failures: list[Exception] = []
        for handlers in (bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post):
            handlers.append(update := bpy.app.handlers.persistent(lambda _, graph: self.update(graph)))
            self.addCleanup(handlers.remove, update)

    def update(self, depsgraph: Any) -> None:
        try:
            self.follower.update(depsgraph)
        except Exception as error:  # which Blender would only print
            self.failures.append(error)

    def check(self, *edits: Edit, shows: bool = True, may_walk: bool = True) -> None:
        self.update(bpy.context.evaluated_depsgraph_get())
        reader = module("scene_reader").SceneReader
        for number, edit in enumerate(edits):
            with self.subTest(number):
                count = len(self.follower.scenes())
                with mock.patch.object(reader, "walk", autospec=True, side_effect=reader.walk) as walk:
                    edit()
                    depsgraph = bpy.context.evaluated_depsgraph_get()
                self.assertEqual(self.failures, [])
                self.assert_fresh(depsgraph, with_names=shows)
                self.assertEqual(len(self.follower.scenes()) > count, shows)
                self.assertTrue(may_walk or not walk.called, "it has walked the scene")

    def assert_fresh(self, depsgraph: Any, *, with_names: bool) -> None:
        fresh = Follower(self.area.spaces[0])
        fresh.update(depsgraph)
        (header, arrays), (fresh_header, fresh_arrays) = self.follower.scenes()[-1], fresh.scenes()[-1]
        compared = dict if with_names else module("scene_sender")._without_names
        self.assertEqual(compared(header), compared(fresh_header))
        self.assertEqual(self.follower.notes, fresh.notes)
        self.assertEqual(arrays.keys(), fresh_arrays.keys())
        for name, values in arrays.items():
            np.testing.assert_allclose(values, fresh_arrays[name], rtol=1e-5, atol=1e-5, err_msg=name)

    def test_what_does_not_show_neither_restarts_nor_walks(self) -> None:
        self.cube.data.materials[0] = matte()
        scatter(add_mesh("plane"), self.cube)
        hidden, unused = add_mesh("cone", matte()), Nodes(matte())
        hidden.hide_set(True)
        bpy.context.view_layer.objects.active = other = add_mesh("cone")
        self.check(
            partial(self.cube.select_set, True),
            partial(bpy.ops.object.select_all, action="INVERT"),
            setting(self.scene.cursor, location=(1, 2, 3)),
            setting(self.scene.view_settings, exposure=2),
            setting(self.cube.active_material.node_tree.nodes[0], location=(9, 9)),
            setting(self.scene.world.node_tree.nodes[0], location=(9, 9)),
            setting(unused.tree.nodes["Diffuse BSDF"].inputs[0], default_value=(1, 0, 0, 1)),
            setting(
                hidden.active_material.node_tree.nodes["Diffuse BSDF"].inputs[0], default_value=(1, 0, 0, 1)
            ),
            moving(hidden),
            reshaping(hidden),
            moving(self.scene.camera),
            setting(other, color=(1, 0, 0, 1)),
            setting(self.cube.active_material, name="Renamed"),
            shows=False,
            may_walk=False,
        )
        self.check(
            setting(other, name="Renamed"),
            setting(self.scene, frame_end=9),
            partial(self.scene.frame_set, 2),
            shows=False,
        )

    def test_objects_lamps_materials_and_the_world_are_read_alone(self) -> None:
        scatter(add_mesh("plane"), add_mesh("cone", self.cube.active_material))
        twin = add_object("Twin", self.cube.data)
        child = set_all(add_mesh("cone", coloured_by("ObjectInfo", "Color")), parent=self.cube)
        shader, world = self.cube.active_material.node_tree.nodes["Principled BSDF"], Nodes(self.scene.world)
        matte_one, lamp = matte(), Nodes(self.lamp.data)
        self.check(
            moving(self.cube),
            moving(twin, child),
            reshaping(self.cube),
            setting(child, color=(1, 0, 0, 1)),
            setting(shader.inputs["Roughness"], default_value=0.1),
            moving(self.lamp),
            setting(self.lamp.data, energy=0),
            setting(self.lamp.data, energy=5, type="SPOT"),
            setting(lamp.tree.nodes["Emission"].inputs["Strength"], default_value=3),
            setting(world.tree.nodes["Background"].inputs["Strength"], default_value=3),
            may_walk=False,
        )
        nodes = Nodes(self.cube.active_material)
        self.check(
            setting(child.material_slots[0], material=matte_one),
            setting(twin.material_slots[0], link="OBJECT", material=matte_one),
            partial(self.cube.data.materials.append, matte_one),
            lambda: nodes.feed(shader.inputs["Base Color"], nodes.new("TexCoord").outputs["UV"]),
            lambda: nodes.feed(shader.inputs["Base Color"], nodes.new("ObjectInfo").outputs["Random"]),
            setting(self.cube, name="Another random number"),
            lambda: nodes.output(nodes.new("VolumeScatter", {"Color": nodes.new("TexNoise")}), "Volume"),
            setting(shader.inputs["Roughness"], default_value=0.3),
            partial(bpy.data.materials.remove, matte_one),
            setting(child, parent=None),
            partial(self.cube.modifiers.new, "", "SUBSURF"),
            partial(scatter, twin, child),
            lambda: world.output(world.new("VolumeScatter"), "Volume"),
            setting(self.scene, world=None),
        )

    def test_instancers_carry_their_instances(self) -> None:
        scatter(by_nodes := add_mesh("plane", location=(1, 2, 3)), self.cube)
        inner = add_mesh("plane", location=(0, 1, 0))
        scatter(inner, self.cube)
        by_collection = add_instance(collect(add_mesh("cone", location=(1, 0, 0)), inner))
        text = add_object("Text", set_all(bpy.data.curves.new("", "FONT"), body="I"))
        parents = [
            set_all(add_mesh("cube"), instance_type=kind, use_instance_faces_scale=True)
            for kind in ("VERTS", "FACES")
        ]
        children = [set_all(add_mesh("plane", location=(0, 0, 1)), parent=parent) for parent in parents]
        instancers = [by_nodes, by_collection, text, *parents]
        self.check(*map(moving, instancers), moving(*instancers), may_walk=False)
        self.check(
            *map(moving, (inner, *children)),
            moving(inner, by_collection),
            moving(parents[0], children[0]),
            *map(reshaping, (self.cube, inner, by_nodes, *parents, *children)),
            setting(text.data, body=""),
            setting(text.data, body="L"),
            setting(parents[0], show_instancer_for_viewport=False),
            partial(parents[0].hide_set, True),
            setting(inner, hide_viewport=True),
            setting(inner, hide_viewport=False),
            setting(by_collection.instance_collection, instance_offset=(1, 1, 1)),
        )
        for tiny in (0, 1e-6):
            by_nodes.scale = (tiny,) * 3
            by_nodes.update_tag()
            self.check(setting(by_nodes, scale=(1, 1, 1)))

    def test_instances_that_do_not_simply_follow_their_instancer(self) -> None:
        scatter(relative := add_mesh("plane"), self.cube).transform_space = "RELATIVE"
        with_lamp = add_instance(collect(lamp := add_lamp("POINT", (1, 1, 1))))
        emitters = [add_mesh("plane") for _ in range(2)]
        for emitter, kind in zip(emitters, ("OBJECT", "PATH"), strict=True):
            settings = emitter.modifiers.new("", "PARTICLE_SYSTEM").particle_system.settings
            set_all(settings, type="HAIR", count=5, render_type=kind, instance_object=self.cube)
        self.check(
            *map(moving, (relative, self.cube, with_lamp, lamp, emitters[0], emitters[1])),
            setting(lamp.data, energy=3),
            setting(settings, count=7),
        )

    def test_emitters_move_without_a_walk(self) -> None:
        def add_emitter(kind: str, source: Any) -> Any:
            emitter = add_mesh("plane")
            settings = emitter.modifiers.new("", "PARTICLE_SYSTEM").particle_system.settings
            set_all(settings, type=kind, count=5, frame_end=1, render_type="OBJECT", instance_object=source)
            return emitter

        emitters = [add_emitter(kind, self.cube) for kind in ("EMITTER", "HAIR")]
        emitters[1].show_instancer_for_viewport = False
        self.check(*map(moving, emitters), moving(*emitters), may_walk=False)
        self.check(partial(self.scene.frame_set, 2))
        self.check(moving(emitters[0]), may_walk=False)  # whose particles are now in flight

        def moving_and(edit: Edit) -> Edit:
            return lambda: (moving(emitters[1])(), edit())

        system, displace = emitters[1].particle_systems[0], emitters[1].modifiers.new("", "DISPLACE")
        told = add_emitter("EMITTER", add_mesh("cone", coloured_by("ParticleInfo", "Location")))
        self.check(
            moving(told),
            moving_and(setting(system, seed=3)),
            moving_and(setting(system.settings, count=9)),
            moving_and(setting(displace, strength=2)),
            moving_and(setting(emitters[1].modifiers[0], show_viewport=False)),
            moving_and(setting(emitters[1].modifiers[0], show_viewport=True)),
        )

    def test_visibility_and_collections(self) -> None:
        layer, space = bpy.context.view_layer, self.area.spaces[0]
        collection, outside = layer.layer_collection.children[0], add_object("Outside", self.cube.data)

        def in_view(edit: Edit) -> Edit:
            """Blender tells an engine of these, though its graph has not changed."""

            def edit_and_tell() -> None:
                edit()
                self.update(bpy.context.evaluated_depsgraph_get())

            return edit_and_tell

        def toggle_local_view() -> None:
            with bpy.context.temp_override(area=self.area, region=self.area.regions[-1]):
                bpy.ops.view3d.localview(frame_selected=False)

        switches = [
            (self.cube, "hide_viewport"),
            (self.cube, "visible_camera"),
            (self.cube, "is_shadow_catcher"),
            (collection, "hide_viewport"),
            (collection.collection, "hide_viewport"),
            (layer, "use_solid"),
            (layer, "use_sky"),
            (space, "show_object_viewport_mesh"),
            (space.shading, "use_scene_lights_render"),
        ]
        self.check(
            toggle_local_view,
            in_view(partial(outside.local_view_set, space, True)),
            toggle_local_view,
            partial(self.cube.hide_set, True),
            lambda: (reshaping(self.cube)(), layer.update(), self.cube.hide_set(False)),
            *(
                in_view(setting(owner, **{name: getattr(owner, name) ^ flips}))
                for owner, name in switches
                for flips in (True, False)
            ),
            setting(collection, exclude=True),
            setting(collection, exclude=False),
            setting(layer, material_override=matte()),
            setting(layer, world_override=bpy.data.worlds.new("Other")),
            setting_in_cycles(self.scene, volume_bounces=3),
            partial(collection.collection.objects.unlink, self.cube),
            partial(bpy.data.objects.remove, outside),
            partial(bpy.data.objects.remove, self.lamp),
        )

    def test_holdouts_and_light_linking(self) -> None:
        collection, receivers = (
            bpy.context.view_layer.layer_collection.children[0],
            bpy.data.collections.new(""),
        )
        receivers.objects.link(add_object("Receiver", self.cube.data))
        chosen = add_object("Chosen", self.cube.data)
        self.check(
            *(
                setting(collection, **{name: state})
                for name in ("holdout", "indirect_only")
                for state in (True, False)
            ),
            setting(self.cube, is_holdout=True),
            setting(self.lamp.light_linking, receiver_collection=receivers),
            moving(self.lamp),
            setting(receivers.collection_objects[0].light_linking, link_state="EXCLUDE"),
            partial(receivers.objects.link, chosen),
            setting(self.lamp.light_linking, blocker_collection=receivers),
        )

    def test_ignored_settings_stay_listed(self) -> None:
        self.check(setting_in_cycles(self.scene.world, max_bounces=0), shows=False)
        self.check(moving(self.lamp), may_walk=False)
        self.assertIn("Max Bounces is ignored", self.follower.notes["World 'World'"][0])

    def test_the_nodes_of_overrides(self) -> None:
        material, world = Nodes(matte()), Nodes(bpy.data.worlds.new("Other"))
        set_all(bpy.context.view_layer, material_override=material.owner, world_override=world.owner)
        self.check(
            setting(material.tree.nodes["Diffuse BSDF"].inputs["Roughness"], default_value=1),
            setting(world.tree.nodes["Background"].inputs["Strength"], default_value=3),
            may_walk=False,
        )

    def test_properties_groups_and_images(self) -> None:
        def reading(scope: str) -> Any:
            return coloured_by("Attribute", "Color", attribute_type=scope, attribute_name="tint")

        own, placed = add_mesh("cone", reading("OBJECT")), add_mesh("cone")
        placed.data.materials.append(
            coloured_by("Attribute", "Color", attribute_type="OBJECT", attribute_name="location")
        )
        instancer = add_instance(collect(add_mesh("cone", reading("INSTANCER"))))
        add_mesh("cone", reading("VIEW_LAYER"))
        add_mesh("cone", coloured_by("TexCoord", "Object", object=self.lamp))
        add_mesh("cone", coloured_by("TexImage", "Color", image=(image := bpy.data.images.new("", 2, 2))))
        group = Nodes(bpy.data.node_groups.new("", "ShaderNodeTree"))
        group.tree.interface.new_socket("Value", in_out="OUTPUT", socket_type="NodeSocketFloat")
        group.feed(group.tree.nodes.new("NodeGroupOutput").inputs[0], value := group.new("Value"))
        add_mesh("cone", coloured_by("Group", "Value", node_tree=group.tree))
        world = Nodes(self.scene.world)
        sky = world.new("TexEnvironment", image=add_image(np.ones((2, 4, 3))))
        world.output(world.new("Background", {"Color": sky}))
        self.check(
            tagging(own, "tint", 0.5),
            moving(placed),
            moving(self.lamp),
            setting(value.outputs[0], default_value=0.9),
            may_walk=False,
        )
        self.check(
            tagging(self.scene, "tint", 0.25),
            tagging(instancer, "tint", 0.75),
            setting(image, generated_color=(1, 0, 0, 1)),
            lambda: (sky.image.pixels.foreach_set([0.5] * 32), sky.image.update_tag()),
        )

    def test_drivers_and_frames(self) -> None:
        handle, cone = add_object("Handle", None), add_mesh("cone", coloured_by("ObjectInfo", "Color"))
        roughness = self.cube.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
        for driven in (
            (cone, "color", 1),
            (cone, "location", 2),
            (roughness, "default_value", -1),
            (self.lamp.data, "energy", -1),
            (self.scene.world.node_tree.nodes["Background"].inputs["Strength"], "default_value", -1),
        ):
            drive(*driven, handle)
            self.check(
                setting(handle, location=(0.2, 0, 0)), setting(handle, location=(0.6, 0, 0)), may_walk=False
            )
            driven[0].driver_remove(*driven[1:])
        for flag in ("hide_viewport", "visible_shadow"):
            drive(cone, flag, -1, handle, "x > 0.5")
            self.check(*(setting(handle, location=(x, 0, 0)) for x in (0, 1, 0)))
            cone.driver_remove(flag)
            handle.location.x = 1
        for animated in (
            (roughness, "default_value", 0.1, 0.9),
            (cone, "location", (1, 0, 0), (2, 0, 0)),
            (cone, "hide_viewport", True, False),
        ):
            animate(*animated)
            self.check(partial(self.scene.frame_set, 0), partial(self.scene.frame_set, 1))
            animated[0].id_data.animation_data_clear()

    def test_a_camera_that_dices(self) -> None:
        nodes, cycles = Nodes(self.cube.active_material), self.scene.cycles
        nodes.output(nodes.new("Displacement"), "Displacement").displacement_method = "DISPLACEMENT"
        modifier = self.cube.modifiers.new("", "SUBSURF")
        if hasattr(modifier, "use_adaptive_subdivision"):
            modifier.use_adaptive_subdivision = True
        else:
            cycles.feature_set, self.cube.cycles.use_adaptive_subdivision = "EXPERIMENTAL", True
        self.check(
            moving(self.scene.camera),
            setting(self.scene.camera.data, lens=20),
            setting_in_cycles(self.scene, preview_dicing_rate=3),
        )

    def test_another_view_layer_and_undo(self) -> None:
        other, first = self.scene.view_layers.new("Other"), bpy.context.view_layer
        other.use_solid = False

        def switch_to(layer: Any) -> None:
            bpy.context.window.view_layer = layer
            self.update(bpy.context.evaluated_depsgraph_get())

        self.check(partial(switch_to, other), partial(switch_to, first))
        roughness = self.cube.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
        edits: list[Edit] = [
            moving(self.cube),
            reshaping(self.cube),
            setting(roughness, default_value=0),
            partial(self.cube.hide_set, True),
            partial(bpy.data.objects.remove, self.lamp),
        ]
        bpy.ops.ed.undo_push()
        for edit in edits:
            self.check(edit)
            bpy.ops.ed.undo_push()
        self.check(*[bpy.ops.ed.undo] * len(edits), *[bpy.ops.ed.redo] * len(edits))
