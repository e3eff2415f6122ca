"""A viewport's render, apart from drawing it. No call waits for the engine or for baking."""

import queue
import threading
from typing import Any

from . import devices, notes
from .child import CancelledError, Child, RenderError, start_engine
from .final_render import status_of
from .protocol import Array, Json
from .scene_reader import SceneReader, Snapshot
from .scene_sender import SceneSender


class _Feed:
    """Sends the latest scene and view from a thread, and skips any that were overtaken."""

    def __init__(self) -> None:
        self.engine: Child = start_engine()
        self.failure = ""
        self.is_baking = False
        self._changes: queue.SimpleQueue[tuple[Snapshot | None, Json] | None] = queue.SimpleQueue()
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def put(self, snapshot: Snapshot | None, view: Json) -> None:
        self._changes.put((snapshot, view))

    def close(self) -> None:
        self._closed = True
        self._changes.put(None)
        self.engine.close()

    def _note_baking(self) -> None:
        self.is_baking = True

    def _run(self) -> None:
        sender = SceneSender(self.engine, lambda: self._closed, self._note_baking)
        settings = None
        try:
            while change := self._changes.get():
                snapshot, view = change
                while not self._changes.empty() and (later := self._changes.get()):
                    snapshot, view = later[0] or snapshot, later[1]
                if self._closed:
                    break
                if snapshot:
                    notes.publish(sender.send(snapshot))
                    self.is_baking = False
                self.engine.send({"kind": "view", "only_view": view["settings"] == settings, **view})
                settings = view["settings"]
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
        self.is_finished = False
        self.feed: _Feed | None = None
        self._reader = SceneReader()
        self._snapshot: Snapshot | None = None
        self._is_edited = False
        self._view: Json = {}
        self._version = 0

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        if self.feed:
            self.feed.close()
            self.feed = None

    def edit(self, depsgraph: Any, space: Any) -> None:
        """It is sent with the next look()."""
        self._snapshot, self._is_edited = self._reader.read(depsgraph, space), True

    def look(self, camera: Json, settings: dict[str, str]) -> None:
        """Begins a new picture if anything has changed. After a failure, a change starts a new engine."""
        view = {"camera": camera, "settings": settings}
        if self._snapshot is None or (view == self._view and not self._is_edited):
            return
        is_news = self._is_edited or self.feed is None
        self._view, self._is_edited, self.is_finished = view, False, False
        self._version += 1
        self.feed = self.feed or _Feed()
        self.feed.put(self._snapshot if is_news else None, {**view, "version": self._version})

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
                    self.is_finished = header["finished"] and header["version"] == self._version
            if self.feed.is_baking:
                self.status = "Baking the sky"
        except RenderError as error:
            self.fail(str(error))
        return self.pixels is not pixels or self.status != status
