"""F12: a still, or one frame of an animation."""

from typing import Any

import numpy as np

from . import devices, notes, unfollowed
from .cameras import read_camera
from .child import start_engine
from .motion import read_with_motion
from .passes import Pass, missing_passes, passes_of
from .protocol import Json, Message
from .scene_reader import SceneReader
from .scene_sender import SceneSender
from .settings import render_options


def _scene_notes(depsgraph: Any) -> list[str]:
    return [f"there is no {name} pass" for name in missing_passes(depsgraph.view_layer_eval)]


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
        self._reader = SceneReader()
        self._sender = SceneSender(
            self.engine, lambda: self._host.test_break(), lambda: self._say("Baking the sky")
        )
        self._warned: set[str] = set()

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

    def _render_into(self, result: Any, depsgraph: Any) -> None:
        host = self._host
        scene, passes = depsgraph.scene_eval, passes_of(depsgraph.view_layer_eval)
        size, (width, height) = (
            (host.resolution_x, host.resolution_y),
            (result.resolution_x, result.resolution_y),
        )
        options = render_options(scene, size, viewport=False) | devices.device_options()
        if (width, height) != size:
            # In single precision, as Blender works it out.
            corner = np.multiply(
                (scene.render.border_min_x, scene.render.border_min_y), size, dtype=np.float32
            )
            left, bottom = corner.astype(int)
            options["region"] = f"{left},{size[1] - bottom - height},{width},{height}"
        if passes:
            options["passes"] = ",".join(dict.fromkeys(one.source for one in passes))
        self.engine.send({"kind": "open_devices", "settings": options})  # while the scene is read

        self._say("Reading the scene")
        source, camera_notes = host.camera_override, list[str]()

        def view_of(evaluated: Any) -> Json:
            return read_camera(evaluated, depsgraph, size, camera_notes, host)

        camera = view_of(source.evaluated_get(depsgraph))
        snapshot = read_with_motion(self._reader, host, depsgraph, source, view_of)
        camera = snapshot.views[len(snapshot.views) // 2] if snapshot.views else camera
        found = self._sender.send(snapshot)
        self.engine.send(
            {"kind": "render", "camera": camera, "settings": options, "layer": depsgraph.view_layer.name}
        )
        found.add(f"Camera '{source.name_full}'", camera_notes)
        found.add(f"Scene '{scene.name_full}'", _scene_notes(depsgraph))
        found.extend(unfollowed.notes_on(depsgraph, {shape.part for shape in snapshot.shapes.values()}))
        notes.publish(found)
        self._warn(found.lines())

        self._say("Building the BVH")
        self._follow(result, passes, scene.equilux.time_limit)

    def _say(self, text: str) -> None:
        self._host.update_stats("", text)

    def _warn(self, lines: list[str]) -> None:
        for line in lines:
            if line not in self._warned:
                self._warned.add(line)
                self._host.report({"WARNING"}, f"Equilux: {line}")

    def _follow(self, result: Any, passes: list[Pass], time_limit: float) -> None:
        targets = result.layers[0].passes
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
                targets["Combined"].rect.foreach_set(message.arrays["pixels"].ravel())
                if header["finished"]:
                    self._set_passes(message, targets, passes)
                    return
                self._host.update_result(result)

    def _set_passes(self, message: Message, targets: Any, passes: list[Pass]) -> None:
        for one in passes:
            targets[one.name].rect.foreach_set(one.values(message.arrays).ravel())
        for key, text in message.header["metadata"].items():
            self._host.get_result().stamp_data_add_field(key, text)
