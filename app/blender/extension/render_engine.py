"""The class that Blender calls."""

import weakref
from typing import Any

import bpy

from . import devices
from .cameras import read_viewport_camera
from .child import CancelledError, RenderError
from .final_render import RenderJob
from .named_passes import named_passes
from .passes import passes_of
from .protocol import Array
from .settings import render_options
from .viewport import Viewport

_POLL_SECONDS = 1 / 60
_NO_STUDIO_LIGHT = " | Lit by the scene's world, and not by the studio light"

job: RenderJob | None = None
"""Blender makes a new RenderEngine for each frame, so the job that spans them is kept here."""

_viewports: weakref.WeakSet[Viewport] = weakref.WeakSet()


@bpy.app.handlers.persistent  # type: ignore[misc]
def _end_job(*_: Any) -> None:
    global job
    if job:
        job.close()
        job = None


def _redraw_on_news(reference: "weakref.ref[EquiluxRenderEngine]") -> float | None:
    engine = reference()
    try:
        if engine is None or engine.viewport is None:
            return None
        if engine.viewport.poll():
            engine.tag_redraw()
    except ReferenceError:  # Blender has freed its half of the engine
        return None
    return _POLL_SECONDS


class EquiluxRenderEngine(bpy.types.RenderEngine):
    bl_idname = "EQUILUX"
    bl_label = "Equilux"
    bl_use_eevee_viewport = True
    bl_use_shading_nodes_custom = False

    viewport: Viewport | None = None
    _drawn: Array | None = None
    _texture: Any = None

    def update_render_passes(self, scene: Any = None, layer: Any = None) -> None:
        self.register_pass(scene, layer, "Combined", 4, "RGBA", "COLOR")
        for one in passes_of(scene, layer) + named_passes(layer):
            self.register_pass(scene, layer, one.name, len(one.channels), one.channels, one.socket)

    def render(self, depsgraph: Any) -> None:
        global job
        try:
            job = job or RenderJob()
            job.render(self, depsgraph)
        except CancelledError:
            _end_job()
        except Exception as error:
            _end_job()
            self.error_set(f"Equilux: {error}")
            self.report({"ERROR"}, f"Equilux: {error}")
            if not isinstance(error, RenderError):
                raise

    def view_update(self, context: Any, depsgraph: Any) -> None:
        if self.viewport is None:
            self.viewport = Viewport()
            _viewports.add(self.viewport)
            # A weak reference, so that the engine's process ends when Blender lets go of this object.
            reference = weakref.ref(self)
            bpy.app.timers.register(lambda: _redraw_on_news(reference))
        self.viewport.edit(depsgraph, context.space_data)
        self.tag_redraw()

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        if self.viewport is None:
            return
        scene, region, space = depsgraph.scene_eval, context.region, context.space_data
        step = self.get_preview_pixel_size(scene)
        size = (max(region.width // step, 1), max(region.height // step, 1))
        source = space.camera if space.use_local_camera else scene.camera
        camera = read_viewport_camera(context.region_data, source and source.evaluated_get(depsgraph))
        try:
            self.viewport.look(camera, render_options(scene, size, viewport=True) | devices.device_options())
        except RenderError as error:
            self.viewport.fail(str(error))
        wants_studio = not space.shading.use_scene_world_render
        self.update_stats("", self.viewport.status + (_NO_STUDIO_LIGHT if wants_studio else ""))
        if self.viewport.pixels is not None:
            self._draw(self.viewport.pixels, scene, region)

    def _draw(self, pixels: Array, scene: Any, region: Any) -> None:
        # These need a GPU, which a Blender in the background does not have.
        import gpu
        from gpu_extras.presets import draw_texture_2d

        if pixels is not self._drawn:
            data = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())
            self._texture = gpu.types.GPUTexture(
                (pixels.shape[1], pixels.shape[0]), format="RGBA16F", data=data
            )
            self._drawn = pixels
        gpu.state.blend_set("ALPHA_PREMULT")
        self.bind_display_space_shader(scene)
        draw_texture_2d(self._texture, (0, 0), region.width, region.height)
        self.unbind_display_space_shader()
        gpu.state.blend_set("NONE")


def register() -> None:
    bpy.utils.register_class(EquiluxRenderEngine)
    bpy.app.handlers.render_complete.append(_end_job)
    bpy.app.handlers.render_cancel.append(_end_job)


def unregister() -> None:
    _end_job()
    for viewport in _viewports:
        viewport.close()
    bpy.app.handlers.render_complete.remove(_end_job)
    bpy.app.handlers.render_cancel.remove(_end_job)
    bpy.utils.unregister_class(EquiluxRenderEngine)
