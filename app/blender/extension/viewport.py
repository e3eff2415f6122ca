"""A viewport's render, apart from drawing it. No call waits for the engine or for baking."""

import queue
import threading
from typing import Any

from . import devices, notes
from .child import CancelledError, Child, RenderError, start_engine
from .final_render import status_of
from .protocol import Array, Json
from .scene_follower import SceneFollower
from .scene_sender import SceneSender
from .snapshot import Snapshot


class _Feed:
    """Sends the latest scene and view from a thread, and skips any that were overtaken or change nothing."""

    def __init__(self) -> None:
        self.engine: Child = start_engine()
        self.failure = ""
        self.is_baking = False
        self.version = 0
        """Of the latest picture that the engine was asked for."""
        self._changes_put = self._changes_done = 0
        self._changes: queue.SimpleQueue[tuple[Snapshot | None, Json] | None] = queue.SimpleQueue()
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def put(self, snapshot: Snapshot | None, view: Json) -> None:
        self._changes_put += 1
        self._changes.put((snapshot, view))

    @property
    def is_idle(self) -> bool:
        return self._changes_done == self._changes_put

    def close(self) -> None:
        self._closed = True
        self._changes.put(None)
        self.engine.close()

    def _note_baking(self) -> None:
        self.is_baking = True

    def _run(self) -> None:
        sender = SceneSender(self.engine, lambda: self._closed, self._note_baking)
        shown: Json = {}
        try:
            while change := self._changes.get():
                (snapshot, view), count = change, 1
                while not self._changes.empty() and (later := self._changes.get()):
                    snapshot, view, count = later[0] or snapshot, later[1], count + 1
                if self._closed:
                    break
                is_edited = snapshot is not None and sender.send_if_changed(snapshot)
                if snapshot:
                    notes.publish(snapshot.notes)
                    self.is_baking = False
                if is_edited or view != shown:
                    self.version += 1
                    only_view = view["settings"] == shown.get("settings")
                    self.engine.send(
                        {"kind": "view", "only_view": only_view, "version": self.version, **view}
                    )
                    shown = view
                self._changes_done += count
        except CancelledError:
            pass
        except Exception as error:  # on this thread, nobody else would hear of it
            self.failure = str(error) or type(error).__name__
        finally:
            sender.close()


class Viewport:
    def __init__(self) -> None:
        self.pixels: Array | None = None
        """The latest picture: premultiplied RGBA in rows from the bottom. It may be smaller than the view."""
        self.status = "Starting"
        self.feed: _Feed | None = None
        self._follower = SceneFollower()
        self._snapshot: Snapshot | None = None
        self._is_edited = False
        self._view: Json = {}
        self._finished_version: int | None = None

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        if self.feed:
            self.feed.close()
            self.feed = self._finished_version = None

    @property
    def is_finished(self) -> bool:
        return bool(self.feed and self.feed.is_idle and self.feed.version == self._finished_version)

    def edit(self, depsgraph: Any, space: Any) -> None:
        """It is sent with the next look()."""
        try:
            if snapshot := self._follower.follow(depsgraph, space):
                self._snapshot, self._is_edited = snapshot, True
        except RenderError as error:
            self._snapshot = None
            self.fail(str(error))

    def look(self, camera: Json, settings: dict[str, str]) -> None:
        """Begins a new picture if anything has changed. After a failure, a change starts a new engine."""
        view = {"camera": camera, "settings": settings}
        if self._snapshot is None or (view == self._view and not self._is_edited):
            return
        is_news = self._is_edited or self.feed is None
        self._view, self._is_edited = view, False
        self.feed = self.feed or _Feed()
        self.feed.put(self._snapshot if is_news else None, view)

    def fail(self, cause: str) -> None:
        self.status = f"Stopped: {cause}"
        self.close()

    def poll(self) -> bool:
        """Takes what the engine has sent. Returns whether there is anything new to draw."""
        if self.feed is None:
            return False
        pixels, status = self.pixels, self.status
        try:
            if self.feed.failure:
                raise RenderError(self.feed.failure)
            while message := self.feed.engine.receive(0):
                header = message.header
                if header["kind"] == "progress":
                    amiss = devices.record_warnings(header["device_warnings"])
                    self.status = " | ".join([status_of(header), *amiss, *devices.record(header["report"])])
                elif header["kind"] == "picture":
                    self.pixels = message.arrays["pixels"]
                    self._finished_version = header["version"] if header["finished"] else None
                    if "version" not in header:  # a preview, which the last picture's count would belie
                        self.status = "Previewing"
            if self.feed.is_baking:
                self.status = "Baking the sky"
        except RenderError as error:
            self.fail(str(error))
        return self.pixels is not pixels or self.status != status
