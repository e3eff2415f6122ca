"""Renders skies with Cycles, in a second Blender that skies.py starts."""

import math
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import second_blender
from .protocol import Array, Message
from .skies import Sky

# Cycles itself keeps a sky in 512 columns.
_PANORAMA_SIZE, _DISC_SIZE = (1024, 512), (64, 64)


def _set_all(struct: Any, **properties: Any) -> None:
    for name, value in properties.items():
        setattr(struct, name, value)


@cache
def _sky_node(scene: Any) -> Any:
    bpy.data.batch_remove([item for item in scene.objects if item != scene.camera])
    _set_all(scene.render, engine="CYCLES", resolution_percentage=100)
    _set_all(scene.render.image_settings, file_format="OPEN_EXR", color_depth="32", exr_codec="NONE")
    # One sample, in the middle of each texel.
    _set_all(scene.cycles, samples=1, filter_width=0.01, use_denoising=False, use_adaptive_sampling=False)
    scene.world.cycles.sampling_method = "NONE"
    tree = scene.world.node_tree
    node = tree.nodes.new("ShaderNodeTexSky")
    tree.links.new(node.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])
    return node


def _bake(scene: Any, node: Any, sky: Sky) -> Array:
    _set_all(node, **sky.settings | {"sun_disc": sky.sun_disc})
    camera, render = scene.camera, scene.render
    if sky.sun_disc:
        camera.rotation_euler = sky.orientation().to_euler()
        _set_all(camera.data, type="PERSP", lens=camera.data.sensor_width / 2 / math.tan(sky.angle() / 2))
    else:
        camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
        _set_all(camera.data, type="PANO", panorama_type="EQUIRECTANGULAR")
    render.resolution_x, render.resolution_y = _DISC_SIZE if sky.sun_disc else _PANORAMA_SIZE
    texels = np.empty((render.resolution_y, render.resolution_x, 4), np.float32)
    # A render's pixels can be read only from a file.
    with tempfile.TemporaryDirectory() as folder:
        render.filepath = str(Path(folder) / "sky.exr")
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(render.filepath)
        image.pixels.foreach_get(texels.ravel())
        bpy.data.images.remove(image)
    return np.nan_to_num(texels, posinf=0, neginf=0)


def _answer(request: Message) -> Message:
    scene, sky = bpy.context.scene, Sky(request.header["settings"], request.header["sun_disc"])
    return Message({"kind": "baked"}, {"texels": _bake(scene, _sky_node(scene), sky)})


def main() -> None:
    second_blender.serve("baking the sky", _answer)
