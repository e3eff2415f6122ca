"""Rendering."""

from __future__ import annotations

import json
import os
import warnings
import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._scene import Scene
from ._values import Path, spelled

DEFAULT_SPP = 256


class Progress(NamedTuple):
    fraction: float
    spp: int
    seconds: float


class Picture:
    """A render's result. Its arrays have their rows from the top, and all but the index pass are float32."""

    def __init__(self, native: _core.Picture) -> None:
        def array(values: _core.Floats) -> NDArray[np.float32]:
            planes = np.asarray(values, np.float32).reshape(native.height, native.width, -1)
            return planes[:, :, 0] if planes.shape[2] == 1 else planes

        self._native = native
        self.pixels: NDArray[np.float32] = array(native.pixels())
        """Linear, premultiplied RGBA, of shape (H, W, 4). save() writes whatever this holds."""
        self.passes: dict[str, NDArray[Any]] = {
            name: array(values).astype(np.int32) if name == "index" else array(values)
            for name, values in native.passes().items()
        }
        """Each has the shape (H, W) or (H, W, channels)."""
        self.spp: int = native.spp
        self.noise: float = native.noise
        self.complete: bool = native.complete
        self.warnings: list[str] = native.warnings()
        matrices = np.array(native.matrices())
        self.camera_to_world: NDArray[np.float64] = matrices[0]
        """The camera's space is glTF's and OpenGL's: +x is right, +y is up, and the view is along -z."""
        self.world_to_camera: NDArray[np.float64] = matrices[1]
        self.camera_to_pixel: NDArray[np.float64] = matrices[2]
        self.world_to_pixel: NDArray[np.float64] = matrices[3]
        """It gives (x w, y w, depth, w), where x and y count pixels from the top left corner."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _native=_core.Picture.from_bytes(state["_native"]))

    @property
    def indices(self) -> dict[str, int]:
        """The number of each name in the "index" pass. An object's is 1 plus its place in Scene.objects."""
        if "index" not in self.passes:
            raise ValueError("expected 'index' among the render's passes")
        indices: dict[str, int] = json.loads(self._native.manifest("index"))
        return indices

    @property
    def report(self) -> dict[str, Any]:
        """What each device did, as --report writes it."""
        report: dict[str, Any] = json.loads(self._native.report or "{}")
        return report

    def masks(self, kind: str = "object") -> dict[str, NDArray[np.float32]]:
        """How much of each pixel each name covers, from the "object" or the "material" pass."""
        if kind not in ("object", "material") or kind not in self.passes:
            raise ValueError(f"found {kind!r}, expected 'object' or 'material', among the render's passes")
        ids, shares = self.passes[kind][:, :, 0::2].view(np.uint32), self.passes[kind][:, :, 1::2]
        manifest = json.loads(self._native.manifest(kind))
        return {name: (shares * (ids == int(code, 16))).sum(axis=2) for name, code in manifest.items()}

    def save(self, file: Path, exposure: float = 0) -> None:
        """Writes a .png or .jpg, brightened by `exposure` stops, a .pfm, or an .exr with the passes."""
        pixels = np.asarray(self.pixels)
        if pixels.dtype.kind != "f" or pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
            raise ValueError(
                f"found {pixels.dtype} {pixels.shape} in pixels, expected floats of shape (H, W, 3 or 4)"
            )
        if pixels.shape[2] == 3:
            pixels = np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=1)
        height, width, _ = pixels.shape
        self._native.save(
            os.fsencode(file), exposure, width, height, np.ascontiguousarray(pixels, np.float32)
        )


class Session:
    """Keeps the devices, their kernels and the last scene, so that a picture costs only what has changed."""

    def __init__(self, **settings: object) -> None:
        """The settings, such as devices="gpu", apply to every render that does not give its own."""
        self._settings = settings
        self._held = [_core.Session()]
        # This also runs before the interpreter ends, while the drivers can still be left in order.
        self._release = weakref.finalize(self, self._held.clear)

    def close(self) -> None:
        """Releases the devices, once any render on another thread has ended."""
        self._release()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _native(self) -> _core.Session:
        for native in self._held:
            return native
        raise ValueError("the session is closed")

    def render(
        self,
        scene: Scene,
        *,
        size: tuple[int, int] | None = None,
        spp: int | None = None,
        passes: Iterable[str] = (),
        frame: int | None = None,
        next_scene: Scene | None = None,
        on_progress: Callable[[Progress], bool | None] | None = None,
        **settings: object,
    ) -> Picture:
        """Renders on all the devices at once. Other threads run meanwhile, and Ctrl-C stops it.

        `size` is (width, height). Any option of `equilux render` is a setting, as in time=10 or exact=True.
        A scene from a .blend has that file's size and settings as its defaults.
        The "flow" pass leads to `next_scene`, or else to the next frame.
        `on_progress` is called about ten times a second; if it returns False, the picture so far is returned.
        """
        own = {"size": size, "spp": spp, "frames": frame, "passes": passes or None, **settings}
        texts = scene._native.settings(spelled(self._settings) | spelled(own))
        wanted_passes = os.fsdecode(texts.pop("passes", b""))

        def report(fraction: float, samples: int, seconds: float) -> bool:
            answer = on_progress(Progress(fraction, samples, seconds)) if on_progress else None
            return answer is None or bool(answer)

        picture = Picture(
            self._native().render(
                scene._native,
                0 if "time" in texts or "noise" in texts else DEFAULT_SPP,
                wanted_passes.split(",") if wanted_passes else [],
                texts,
                report,
                next_scene._native if next_scene else None,
            )
        )
        for warning in picture.warnings:
            warnings.warn(warning, RuntimeWarning, stacklevel=2)
        return picture

    def partial_picture(self) -> Picture:
        """From within on_progress: the picture so far, without denoising or passes."""
        return Picture(self._native().partial_picture())


def render(scene: Scene, **arguments: Any) -> Picture:
    """One picture, from a session of its own. It takes what Session.render does."""
    with Session() as session:
        return session.render(scene, **arguments)
