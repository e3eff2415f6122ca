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
    """A render's result. Its arrays are float32, with rows from the top."""

    def __init__(self, native: _core.Picture) -> None:
        def array(values: _core.Floats) -> NDArray[np.float32]:
            planes = np.asarray(values, np.float32).reshape(native.height, native.width, -1)
            return planes[:, :, 0] if planes.shape[2] == 1 else planes

        self._native = native
        self.pixels: NDArray[np.float32] = array(native.pixels())
        """Linear, premultiplied RGBA, of shape (H, W, 4). save() sees changes that are made in place."""
        self.passes: dict[str, NDArray[np.float32]] = {
            name: array(values) for name, values in native.passes().items()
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
        self._native.save(os.fsencode(file), exposure)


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
        on_progress: Callable[[Progress], bool | None] | None = None,
        **settings: object,
    ) -> Picture:
        """Renders on all the devices at once. Other threads run meanwhile, and Ctrl-C stops it.

        `size` is (width, height). Any option of `equilux render` is a setting, as in time=10 or exact=True.
        `on_progress` is called about ten times a second; if it returns False, the picture so far is returned.
        """
        own = {"size": size, "spp": spp, "frames": frame, "passes": passes or None, **settings}
        texts = spelled(self._settings) | spelled(own)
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
