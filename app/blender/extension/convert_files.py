"""Opens a .blend, USD or Alembic file in this Blender, to be read by convert.py."""

import glob
import os
from collections.abc import Iterator
from typing import Any

import bpy

from .child import RenderError
from .notes import Minor, unmet
from .settings import TONEMAPS, look_of, render_options


def _black_world() -> Any:
    world = bpy.data.worlds.new("World")
    world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 0, 1)
    return world


def _is_black(world: Any) -> bool:
    colours = [node.inputs["Color"] for node in world.node_tree.nodes if node.type == "BACKGROUND"]
    return not any(colour.is_linked or any(colour.default_value[:3]) for colour in colours)


def open_file(path: str, kind: str) -> None:
    """Raises RenderError."""
    try:
        if kind == "blend":
            bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
            return
        if not getattr(bpy.app.build_options, kind):
            raise RenderError("this Blender was built without that format; those from blender.org have it")
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        scene = bpy.context.scene
        scene.frame_start = scene.frame_end = 0  # unless the file has frames of its own
        scene.world = _black_world()  # a dome light is imported only into a world that exists
        if "FINISHED" not in getattr(bpy.ops.wm, f"{kind}_import")(filepath=path):
            raise RenderError("Blender cannot import it")
    except RuntimeError as error:
        cause = " ".join(str(error).replace("Error: ", "").split())
        raise RenderError(f"Blender cannot read it: {cause}") from error
    scene.frame_current = scene.frame_start
    if _is_black(scene.world):
        scene.world = None


def size_of(scene: Any) -> tuple[int, int]:
    render = scene.render
    width, height = (
        max(side * render.resolution_percentage // 100, 1)
        for side in (render.resolution_x, render.resolution_y)
    )
    return width, height


def options_of(scene: Any) -> dict[str, str]:
    return render_options(scene, size_of(scene), viewport=False) | look_of(scene)


def notes_on(scene: Any) -> list[str]:
    """What Blender would do to the picture, and the command line does not."""
    render, view = scene.render, scene.view_settings
    has_compositor = getattr(scene, "compositing_node_group", None) or (
        bpy.app.version < (5, 0) and scene.use_nodes and len(scene.node_tree.nodes) > 2
    )
    strips = scene.sequence_editor and getattr(scene.sequence_editor, "strips", None)
    return unmet(
        {
            f"the view transform {view.view_transform} is rendered as Standard": (
                view.view_transform not in TONEMAPS
            ),
            "its look, gamma and colour curves are left out": (
                view.look != "None" or view.gamma != 1 or view.use_curve_mapping
            ),
            "its white balance is left out": getattr(view, "use_white_balance", False),
            "only one view of a stereo pair is rendered": render.use_multiview,
            "only its first view layer is rendered": sum(layer.use for layer in scene.view_layers) > 1,
            "the whole picture is rendered, unless --region is given": render.use_border,
            Minor("its frame step is ignored, so every frame is rendered"): scene.frame_step > 1,
            "the compositor is left out": render.use_compositing and has_compositor,
            "the sequencer is left out": render.use_sequencer and strips,
            "Freestyle is left out": render.use_freestyle,
            **{
                f"the linked file '{library.filepath}' is missing": library.is_missing
                for library in bpy.data.libraries
            },
        }
    )


def _usd_layers(path: str) -> list[str]:
    getattr(bpy.utils, "expose_bundled_modules", lambda: None)()
    try:
        from pxr import UsdUtils
    except ImportError:  # some builds read USD, but leave its Python out
        return []
    layers, assets, _ = UsdUtils.ComputeAllDependencies(path)
    return [layer.realPath for layer in layers] + list(assets)


def referenced_files(path: str, kind: str) -> Iterator[str]:
    """Its textures, libraries, caches and layers, so that a change in one is noticed."""
    names = bpy.utils.blend_paths(absolute=True, packed=False) + (_usd_layers(path) if kind == "usd" else [])
    for name in sorted({os.path.normpath(name) for name in names}):
        tiles = glob.escape(name).replace("<UDIM>", "[0-9]" * 4).replace("<UVTILE>", "u*_v*")
        yield from filter(os.path.isfile, sorted(glob.glob(tiles)))
