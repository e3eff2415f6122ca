"""Installs the extension from its zip file, as a user would, and renders with it and with Cycles."""

import contextlib
import importlib
import os
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import OpenEXR
from numpy.typing import NDArray

SCRATCH = Path(os.environ["BLENDER_USER_RESOURCES"])
Array = NDArray[Any]
PACKAGE = "bl_ext.user_default.equilux"
WIDTH, HEIGHT, BLOCK = 64, 48, 8
_MEAN_ERROR, _BLOCK_ERROR = 0.03, 0.08

bpy.ops.extensions.package_install_files(
    filepath=os.environ["EQUILUX_ARCHIVE"], repo="user_default", enable_on_install=True
)


def module(name: str) -> Any:
    return importlib.import_module(f"{PACKAGE}.{name}")


def notes() -> dict[str, list[str]]:
    return dict(module("notes").latest.by_subject)


def new_scene(*, empty: bool = True, samples: int = 64) -> Any:
    """With both engines set to converge on the same picture."""
    bpy.ops.wm.read_homefile(use_empty=empty, use_factory_startup=True)
    preferences = module("devices").preferences()
    preferences.native, preferences.manual_ratio = True, False
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
        scene.render.image_settings.use_exr_interleave = True
    scene.render.image_settings.file_format = "OPEN_EXR_MULTILAYER"
    scene.render.image_settings.color_depth = "32"
    scene.equilux.samples = scene.cycles.samples = samples
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.diffuse_bounces = cycles.glossy_bounces = cycles.max_bounces
    cycles.pixel_filter_type = "BOX"
    return scene


@contextlib.contextmanager
def cycles_off() -> Iterator[None]:
    bpy.ops.preferences.addon_disable(module="cycles")
    try:
        yield
    finally:
        bpy.ops.preferences.addon_enable(module="cycles")


class Picture:
    """A multilayer EXR, in rows from the top."""

    def __init__(self, path: Path) -> None:
        with OpenEXR.File(str(path), separate_channels=True) as source:
            self.attributes = dict(source.header())
            self._channels = {name: channel.pixels for name, channel in source.channels().items()}

    def layer(self, name: str, channels: str, view_layer: str = "ViewLayer") -> Array:
        return np.dstack([self._channels[f"{view_layer}.{name}.{channel}"] for channel in channels])

    @property
    def colour(self) -> Array:
        return self.layer("Combined", "RGB")

    @property
    def alpha(self) -> Array:
        return self.layer("Combined", "A")


def render(engine: str = "EQUILUX") -> Picture:
    scene = bpy.context.scene
    scene.render.engine, scene.render.filepath = engine, str(SCRATCH / "picture.exr")
    Path(scene.render.filepath).unlink(missing_ok=True)
    bpy.ops.render.render(write_still=True)
    return Picture(Path(scene.render.filepath))


def block_means(values: Array) -> Array:
    height, width, _ = values.shape
    return np.asarray(values.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK, -1).mean(axis=(1, 3)))


def errors(found: Array, expected: Array) -> tuple[float, float]:
    """The worst channel's relative error in the mean, and in the worst block. A block that is darker than
    half the mean is measured against that half, since noise is most of what it holds."""
    mean = np.abs(found.mean(axis=(0, 1)) / expected.mean(axis=(0, 1)) - 1).max()
    ours, theirs = block_means(found), block_means(expected)
    return float(mean), float((np.abs(ours - theirs) / np.maximum(theirs, expected.mean() / 2)).max())


class BlenderTest(unittest.TestCase):
    def assert_agrees(self, found: Array, expected: Array) -> None:
        self.assertGreater(expected.mean(), 0.01, "the reference is black")
        mean, block = errors(found, expected)
        os.write(2, f"[mean {mean:.1%}, worst block {block:.1%}] ".encode())
        if folder := os.environ.get("EQUILUX_KEEP_PICTURES"):
            OpenEXR.File({}, {"RGB": np.hstack([found, expected])}).write(f"{folder}/{self.id()}.exr")
        self.assertLess(mean, _MEAN_ERROR)
        self.assertLess(block, _BLOCK_ERROR)

    def assert_no_failures(self, lines: list[str]) -> None:
        self.assertEqual(len(lines), 0, "\n" + "\n".join(lines))

    def assert_noted(self, subject: str, words: str) -> None:
        """That the last render had that one note, and no other."""
        self.assertEqual(list(notes()), [subject])
        self.assertEqual([words in text for text in notes()[subject]], [True], notes())

    def assert_bumps_like_cycles(self, material: str) -> None:
        """Before Blender 4.5 they differ where light grazes them, which must be said. The means agree."""
        if bpy.app.version >= (4, 5):
            self.assert_like_cycles()
            self.assertEqual(notes(), {})
        else:
            self.assertLess(errors(render().colour, render("CYCLES").colour)[0], _MEAN_ERROR)
            self.assert_noted(f"Material '{material}'", "its bumps are shaded as from Blender 4.5 on")

    def assert_like_cycles(self) -> None:
        """Both render the scene from a saved file."""
        path = str(SCRATCH / "scene.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
        bpy.ops.wm.open_mainfile(filepath=path)
        self.assert_agrees(render().colour, render("CYCLES").colour)
