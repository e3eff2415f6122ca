"""F12: a still, or one frame of an animation."""

from typing import Any

import numpy as np

from . import cycles_artefacts, devices, notes, unfollowed
from .cameras import read_camera
from .child import start_engine
from .motion import read_with_motion
from .named_passes import named_passes
from .passes import (
    VECTOR,
    Rendered,
    notes_on_passes,
    pass_options,
    passes_of,
)
from .protocol import Json, Message
from .scene_reader import SceneReader
from .scene_sender import SceneSender
from .settings import render_options
from .snapshot import Snapshot


def status_of(progress: Json) -> str:
    report = progress["report"]
    if progress["denoising"]:
        return "Denoising"
    if report["samples"] == 0:
        return "Preparing the devices"
    shares = ", ".join(f"{device['id']} {device['share']:.0%}" for device in report["devices"])
    return f"Sample {report['spp']} | {report['samples_per_second'] / 1e6:.2f} Msamples/s | {shares}"


class RenderJob:
    """Lasts for all the frames and layers of a render, so that each sends only what has changed."""

    def __init__(self) -> None:
        self.engine = start_engine()
        self._host: Any = None
        self._reader: SceneReader | None = None
        self._sender = SceneSender(
            self.engine, lambda: self._host.test_break(), lambda: self._say("Baking the sky")
        )
        self._warned: set[str] = set()
        self._camera_notes: list[str] = []

    def close(self) -> None:
        self.engine.close()
        self._sender.close()

    def render(self, host: Any, depsgraph: Any) -> None:
        """`host` is Blender's RenderEngine. Raises RenderError or CancelledError."""
        self._host = host
        views = (
            [view.name for view in host.get_result().views]
            if depsgraph.scene_eval.render.use_multiview
            else [""]
        )
        for view in views:
            host.active_view_set(view)
            # It comes back cut down to the render region.
            result = host.begin_result(
                0, 0, host.resolution_x, host.resolution_y, layer=depsgraph.view_layer.name, view=view
            )
            try:
                self._render_into(result, depsgraph)
            finally:
                host.end_result(result)  # with the picture so far, whatever has happened

    def _options(self, result: Any, depsgraph: Any) -> dict[str, str]:
        scene, size = depsgraph.scene_eval, (self._host.resolution_x, self._host.resolution_y)
        options = render_options(scene, size, viewport=False, layer=depsgraph.view_layer_eval)
        width, height = result.resolution_x, result.resolution_y
        if (width, height) != size:
            # In single precision, as Blender works it out.
            corner = np.multiply(
                (scene.render.border_min_x, scene.render.border_min_y), size, dtype=np.float32
            )
            left, bottom = corner.astype(int)
            options["region"] = f"{left},{size[1] - bottom - height},{width},{height}"
        return options | devices.device_options()

    def _read(self, reader: SceneReader, depsgraph: Any) -> tuple[Snapshot, Json]:
        """With the camera, halfway through the shutter's time."""
        host = self._host
        source, size = host.camera_override, (host.resolution_x, host.resolution_y)

        def view_of(evaluated: Any) -> Json:
            return read_camera(evaluated, depsgraph, size, self._camera_notes, host)

        camera = view_of(source.evaluated_get(depsgraph))
        snapshot = read_with_motion(reader, host, depsgraph, source, view_of)
        return snapshot, snapshot.views[len(snapshot.views) // 2] if snapshot.views else camera

    def _send_neighbours(self, reader: SceneReader, depsgraph: Any, options: dict[str, str]) -> None:
        """The frames that the Vector pass leads to."""
        frame, subframe = depsgraph.scene_eval.frame_current, depsgraph.scene_eval.frame_subframe
        try:
            for kind, step in (("previous", -1), ("next", 1)):
                self._host.frame_set(frame + step, subframe)
                snapshot, camera = self._read(reader, depsgraph)
                self._sender.send(snapshot)
                self.engine.send({"kind": kind, "camera": camera, "settings": options})
        finally:
            self._host.frame_set(frame, subframe)

    def _render_into(self, result: Any, depsgraph: Any) -> None:
        scene, layer = depsgraph.scene_eval, depsgraph.view_layer_eval
        passes, options = passes_of(scene, layer), self._options(result, depsgraph)
        self.engine.send({"kind": "open_devices", "settings": options})  # while the scene is read

        self._say("Reading the scene")
        needs_uvs = any(one.use_pass_uv for one in depsgraph.scene.view_layers)
        self._reader, self._camera_notes = self._reader or SceneReader(*["uv"] * needs_uvs), []
        # As in Cycles, a blurred picture has no vectors.
        if VECTOR in passes and not scene.render.use_motion_blur:
            self._send_neighbours(self._reader, depsgraph, options)
        snapshot, camera = self._read(self._reader, depsgraph)
        named = named_passes(layer)
        asked = options | pass_options(passes, scene.world, *["groups", "aovs"] * bool(named))
        self._sender.send(snapshot)
        self.engine.send({"kind": "render", "camera": camera, "settings": asked, "layer": layer.name})
        self._publish_notes(snapshot, depsgraph)

        self._say("Building the BVH")
        message = self._follow(options, result)
        targets, picture = (
            result.layers[0].passes,
            Rendered(message.arrays, message.header["indices"], camera),
        )
        # An AOV that no graph writes stays empty.
        for one in passes + [one for one in named if one.sources[0] in picture.arrays]:
            targets[one.name].rect.foreach_set(one.values(picture).ravel())
        for key, text in message.header["metadata"].items():
            self._host.get_result().stamp_data_add_field(key, text)

    def _publish_notes(self, snapshot: Snapshot, depsgraph: Any) -> None:
        found, layer = snapshot.notes, depsgraph.view_layer_eval
        found.add(f"Camera '{self._host.camera_override.name_full}'", self._camera_notes)
        found.add(f"View layer '{layer.name}'", notes_on_passes(depsgraph.scene_eval, layer))
        found.extend(unfollowed.notes_on(depsgraph, {shape.part for shape in snapshot.shapes.values()}))
        camera = self._host.camera_override.evaluated_get(depsgraph)
        found.extend(cycles_artefacts.notes_on(snapshot, camera, depsgraph.scene_eval))
        notes.publish(found)
        self._warn(found.lines())

    def _say(self, text: str) -> None:
        self._host.update_stats("", text)

    def _warn(self, lines: list[str]) -> None:
        for line in lines:
            if line not in self._warned:
                self._warned.add(line)
                self._host.report({"WARNING"}, f"Equilux: {line}")

    def _follow(self, options: dict[str, str], result: Any) -> Message:
        """Returns the finished picture. `result` shows it as it grows."""
        time_limit = float(options.get("time", 0))
        while True:
            message = self.engine.wait(self._host.test_break)
            header = message.header
            if header["kind"] == "warning":
                self._warn([header["text"]])
            elif header["kind"] == "progress":
                report = header["report"]
                self._warn(devices.record_warnings(header["device_warnings"]) + devices.record(report))
                self._say(status_of(header))
                of_samples = report["samples"] / max(report["samples"] + header["samples_left"], 1)
                of_time = report["render_seconds"] / time_limit if time_limit else 0
                self._host.update_progress(min(max(of_samples, of_time), 1))
            else:
                result.layers[0].passes["Combined"].rect.foreach_set(message.arrays["pixels"].ravel())
                self._host.update_result(result)
                if header["finished"]:
                    return message
