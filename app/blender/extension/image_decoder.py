"""Decodes images in a second Blender, for image_files.py, where Python lacks the libraries to do so."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from . import second_blender
from .protocol import Array, Message


def _load(path: str, space: str | None) -> tuple[Array, bool]:
    """Floats are converted from that colour space. With none, the numbers are the file's."""
    image = bpy.data.images.load(path)
    image.alpha_mode = "CHANNEL_PACKED"
    if space:
        image.colorspace_settings.name = space
    else:
        image.colorspace_settings.is_data = True
    width, height = image.size
    texels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(texels.ravel())
    is_float = image.is_float
    if texels.shape[2] == 4 and image.file_format.startswith("OPEN_EXR"):  # which is premultiplied
        texels[..., :3] /= np.where(texels[..., 3:] > 0, texels[..., 3:], 1)
    bpy.data.images.remove(image)
    return texels, is_float


def _convert(colours: Array, space: str, working: str) -> Array:
    """Blender converts only what it reads from a file."""
    if hasattr(bpy.data, "colorspace") and working != bpy.data.colorspace.working_space:
        bpy.ops.wm.set_working_color_space(working_space=working, convert_colors=False)
    height, width, _ = colours.shape
    image = bpy.data.images.new("", width, height, float_buffer=True, is_data=True)
    image.pixels.foreach_set(np.dstack([colours, np.ones_like(colours[..., 0])]).ravel())
    image.file_format, image.use_half_precision = "OPEN_EXR", False
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "colours.exr"))
        image.save(filepath=path)
        bpy.data.images.remove(image)
        return _load(path, space)[0][..., :3]


def _answer(request: Message) -> Message:
    header = request.header
    if header["kind"] == "convert":
        colours = _convert(request.arrays["colours"], header["space"], header["working"])
        return Message({"kind": "converted"}, {"colours": colours})
    texels, is_float = _load(header["path"], None)
    return Message({"kind": "read", "is_float": is_float}, {"texels": texels} if texels.size else {})


def main() -> None:
    second_blender.serve("decoding an image", _answer)
