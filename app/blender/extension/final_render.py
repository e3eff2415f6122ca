"""F12: a still, or one frame of an animation."""

from typing import Any

import numpy as np

from . import cycles_artefacts, devices, notes, unfollowed
from .cameras import read_camera
from .child import start_engine
from .motion import read_with_motion
from .named_passes import AOV_SAMPLES, group_pass_name, lit_by_group, seen_plainly, valid_aovs
from .nodes import Aov
from .passes import (
    VECTOR,
    Rendered,
    notes_on_passes,
    pass_options,
    passes_of,
)
from .protocol import Array, Json, Message
from .scene_reader import SceneReader
from .scene_sender import SceneSender
from .settings import render_options
from .snapshot import Snapshot

_FOR_AOVS = {
    "max-depth": "0",
    "clamp-direct": "0",
    "film-exposure": "1",
    "denoise": "false",
    "no-learning": "true",
}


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

    def _start(self, snapshot: Snapshot, camera: Json, options: dict[str, str], layer: Any) -> None:
        self._sender.send(snapshot)
        self.engine.send({"kind": "render", "camera": camera, "settings": options, "layer": layer.name})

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
        self._start(snapshot, camera, options | pass_options(passes, scene.world), layer)
        self._publish_notes(snapshot, depsgraph)

        self._say("Building the BVH")
        message = self._follow(options, result)
        targets, picture = (
            result.layers[0].passes,
            Rendered(message.arrays, message.header["indices"], camera),
        )
        for one in passes:
            targets[one.name].rect.foreach_set(one.values(picture).ravel())
        for key, text in message.header["metadata"].items():
            self._host.get_result().stamp_data_add_field(key, text)
        for group in layer.lightgroups:
            self._start(lit_by_group(snapshot, depsgraph, group.name), camera, options, layer)
            light = self._follow(options, label=f"Light group '{group.name}'").arrays["pixels"][..., :3]
            targets[group_pass_name(group)].rect.foreach_set(light.ravel())
        for aov in valid_aovs(layer):
            targets[aov.name].rect.foreach_set(self._render_aov(aov, depsgraph, options).ravel())

    def _render_aov(self, aov: Any, depsgraph: Any, options: dict[str, str]) -> Array:
        options = {
            name: value for name, value in options.items() if name not in ("time", "noise")
        } | _FOR_AOVS
        options["spp"] = str(min(int(options["spp"]), AOV_SAMPLES))
        halves = []
        for sign in (1.0, -1.0):
            snapshot, camera = self._read(SceneReader(aov=Aov(aov.name, aov.type.title(), sign)), depsgraph)
            options["transparent"] = str(not snapshot.world.graph.roots).lower()
            self._start(
                seen_plainly(snapshot), camera, options | {"transparent-glass": "false"}, depsgraph.view_layer
            )
            halves.append(self._follow(options, label=f"AOV '{aov.name}'").arrays["pixels"])
        values: Array = np.asarray(halves[0] - halves[1] * np.array((1, 1, 1, 0), np.float32))
        return values if aov.type == "COLOR" else values[..., 0]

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

    def _follow(self, options: dict[str, str], result: Any = None, label: str = "") -> Message:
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
                self._say(" | ".join(filter(None, (label, status_of(header)))))
                of_samples = report["samples"] / max(report["samples"] + header["samples_left"], 1)
                of_time = report["render_seconds"] / time_limit if time_limit else 0
                self._host.update_progress(min(max(of_samples, of_time), 1))
            else:
                if result:
                    result.layers[0].passes["Combined"].rect.foreach_set(message.arrays["pixels"].ravel())
                    self._host.update_result(result)
                if header["finished"]:
                    return message
