"""Answers engine/io/blend/blender_file.cpp, with a file of the messages that a render would send."""

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, cast

import bpy
import numpy as np

from . import convert_files, settings, unfollowed
from .cameras import read_camera
from .child import Child, RenderError
from .motion import read_with_motion
from .notes import Notes
from .protocol import Array, Json, Message, pieces_of
from .scene_reader import SceneReader
from .scene_sender import SceneSender


class ConversionEngine(bpy.types.RenderEngine):
    """Only a render engine is given the scene as it is for a render, and not as for a viewport."""

    bl_idname = "EQUILUX_CONVERSION"
    bl_label = "Equilux's conversion"

    take: Callable[[Any, Any], None]

    def render(self, depsgraph: Any) -> None:
        ConversionEngine.take(self, depsgraph)


def _read_as_rendered(scene: Any, read: Callable[[Any, Any], Json]) -> Json:
    outcomes: list[Json | Exception] = []

    def take(host: Any, depsgraph: Any) -> None:
        try:
            outcomes.append(read(host, depsgraph))
        except Exception as error:  # Blender would only print it
            outcomes.append(error)

    ConversionEngine.take = take
    bpy.ops.render.render(scene=scene.name)
    if isinstance(outcomes[0], Exception):
        raise outcomes[0]
    return outcomes[0]


def _render_nothing_else(scene: Any) -> None:
    """Freestyle runs scripts, and the compositor may write files."""
    render = scene.render
    render.engine = ConversionEngine.bl_idname
    render.use_freestyle = render.use_compositing = render.use_sequencer = False
    render.use_multiview = render.use_border = render.use_single_layer = render.use_stamp = False
    first = settings.first_layer(scene)
    for layer in scene.view_layers:
        layer.use = layer == first


def _printable(text: str) -> str:
    """A path in it may not be UTF-8."""
    return text.encode(errors="replace").decode()


class Conversion:
    """Lasts for all the frames of a file, so that each sends only what has changed."""

    def __init__(self, path: str, kind: str) -> None:
        self._path, self._kind = path, kind
        self._output: BinaryIO
        self._cameras: list[Any] = []
        self._scene_notes: list[str] = []
        settings.register()
        bpy.utils.register_class(ConversionEngine)
        self._reader = SceneReader("uv")
        self._sender = SceneSender(cast(Child, self))

    def _send_scene(self, host: Any, depsgraph: Any) -> tuple[Notes, list[str]]:
        """Returns what was left out, and the names of the lamps."""
        snapshot = read_with_motion(
            self._reader,
            host,
            depsgraph,
            depsgraph.scene.camera,
            lambda one: self._view_of(one, depsgraph, []),
        )
        notes = self._sender.send(snapshot)
        notes.extend(unfollowed.notes_on(depsgraph, {shape.part for shape in snapshot.shapes.values()}))
        return notes, [lamp.name for lamp in snapshot.lamps]

    def send(self, header: Json, arrays: dict[str, Array] | None = None) -> None:
        try:
            self._output.writelines(pieces_of(Message(header, arrays or {})))
        except ValueError as error:
            raise RenderError("the scene holds a number that is not finite") from error

    def answer(self, line: bytes, path: Path) -> None:
        """The file appears only when it is whole."""
        request, unfinished = json.loads(line), path.with_suffix(".part")
        with unfinished.open("wb") as self._output:
            try:
                if request["kind"] == "open":
                    self._open()
                else:
                    self._send_frame(request["frame"], request["camera"])
            except RenderError as error:
                self.send({"kind": "error", "text": _printable(str(error))})
        unfinished.replace(path)

    def _open(self) -> None:
        convert_files.open_file(self._path, self._kind)
        scene, is_blend = bpy.context.scene, self._kind == "blend"
        own = scene.camera if scene.camera and scene.camera.type == "CAMERA" else None
        others = [source for source in scene.objects if source.type == "CAMERA" and source != own]
        self._cameras = ([own] if own else []) + sorted(others, key=lambda source: source.name_full)
        self._scene_notes = convert_files.notes_on(scene)
        width, height = convert_files.size_of(scene)
        files = b"\0".join(map(os.fsencode, convert_files.referenced_files(self._path, self._kind)))
        header = {
            "kind": "outline",
            "first_frame": scene.frame_start,
            "last_frame": scene.frame_end,
            "current_frame": scene.frame_current,
            "cameras": [source.name_full for source in self._cameras],
            "has_world": scene.world is not None,
            "aspect": width / height,
            "options": convert_files.options_of(scene) if is_blend else {},
        }
        self.send(header, {"files": np.frombuffer(files, np.uint8)})
        _render_nothing_else(scene)
        scene.camera = self._cameras[0] if self._cameras else self._stand_in_camera(scene)

    @staticmethod
    def _stand_in_camera(scene: Any) -> Any:
        """Blender renders nothing without one."""
        camera = bpy.data.objects.new("Equilux's camera", bpy.data.cameras.new("Equilux's camera"))
        scene.collection.objects.link(camera)
        return camera

    def _send_frame(self, frame: int, camera: int) -> None:
        scene = bpy.context.scene
        if camera >= 0:
            scene.timeline_markers.clear()
            scene.camera = self._cameras[camera]
        scene.frame_set(frame)
        if scene.frame_current != frame:
            raise RenderError(f"there is no frame {frame}: Blender's last is {scene.frame_current}")
        self.send(_read_as_rendered(scene, self._describe_frame))

    def _describe_frame(self, host: Any, depsgraph: Any) -> Json:
        scene = depsgraph.scene
        notes, lamps = self._send_scene(host, depsgraph)
        cameras = []
        for source in self._cameras:
            is_used, own_notes = source == scene.camera, list[str]()
            # Only the one in use has to be of a kind that can be rendered.
            with contextlib.nullcontext() if is_used else contextlib.suppress(RenderError):
                view = self._view_of(source.evaluated_get(depsgraph), depsgraph, own_notes)
                cameras.append(view | {"is_used": is_used})
            notes.add(f"Camera '{source.name_full}'", own_notes if is_used else [])
        notes.add(f"Scene '{scene.name_full}'", self._scene_notes)
        if bpy.app.autoexec_fail:
            notes.add("Scripts", ["they are not run, nor are drivers that need Python"])
        lines = [_printable(line) for line in notes.lines()]
        return {"kind": "frame", "cameras": cameras, "lamps": lamps, "notes": lines}

    def _view_of(self, source: Any, depsgraph: Any, notes: list[str]) -> Json:
        if not source.matrix_world.determinant():
            raise RenderError(f"the camera '{source.name_full}' has a scale of zero")
        size = convert_files.size_of(depsgraph.scene)
        if self._kind != "blend":  # the file has no picture, but its cameras have a shape
            size = (round(source.data.sensor_width * 100), round(source.data.sensor_height * 100))
        view = read_camera(source, depsgraph, size, notes)
        return view | {"name": source.name_full, "aspect": size[0] / size[1]}
