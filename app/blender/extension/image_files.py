"""What Blender's own interface does not give of an image, from the libraries that come with Blender."""

import importlib
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import second_blender
from .child import CancelledError, Child, RenderError
from .protocol import Array, Json, Message

_DECODING_SECONDS = 120


class DecodingError(Exception):
    """Neither the libraries nor a second Blender could do it."""


def _library(name: str) -> Any:
    if not bpy.app.binary_path and hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()  # which Blender as a Python module keeps to itself
    return importlib.import_module(name)


def _converted(colours: Array, space: str, working: str) -> Array:
    usual = Path(bpy.utils.system_resource("DATAFILES", path="colormanagement")) / "config.ocio"
    configuration = _library("PyOpenColorIO").Config.CreateFromFile(os.environ.get("OCIO") or str(usual))
    result = np.array(colours, np.float32, order="C")
    configuration.getProcessor(space, working).getDefaultCPUProcessor().applyRGB(result)
    return result


def _read_file(path: str) -> tuple[Array, bool] | None:
    library = _library("OpenImageIO")
    hints = library.ImageSpec()
    hints.attribute("oiio:UnassociatedAlpha", 1)
    file = library.ImageInput.open(path, hints)
    if file is None:
        library.geterror()  # or it is printed as Blender ends
        return None
    spec, texels = file.spec(), file.read_image("float")
    file.close()
    if texels is None:
        return None
    if spec.nchannels == 4 and spec.format in ("half", "float"):  # such files are premultiplied
        texels[..., :3] /= np.where(texels[..., 3:] > 0, texels[..., 3:], 1)
    return texels[::-1].copy(), spec.format != "uint8"


class Decoder:
    """Where Python lacks the libraries, it starts a second Blender, which lasts until it is closed."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def close(self) -> None:
        if self._child:
            self._child.close()

    def to_working_space(self, colours: Array, space: str) -> Array:
        working = bpy.data.colorspace.working_space if hasattr(bpy.data, "colorspace") else "scene_linear"
        try:
            return _converted(colours, space, working)
        except ImportError:
            request = {"kind": "convert", "space": space, "working": working}
            return self._ask(request, colours=colours).arrays["colours"]

    def read_tile(self, image: Any, number: int) -> tuple[Array, bool] | None:
        """Its straight texels in rows from the bottom, and whether they have more than 8 bits."""
        path = bpy.path.abspath(image.filepath_raw, library=image.library)
        row, column = divmod(number - 1001, 10)
        path = path.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
        for packed in image.packed_files:
            if packed.tile_number == number:
                # Windows would not open a temporary file that is still open.
                with tempfile.TemporaryDirectory() as folder:
                    file = Path(folder, "tile" + Path(packed.filepath).suffix)
                    file.write_bytes(packed.packed_file.data)
                    return self._read(str(file))
        return self._read(path) if os.access(path, os.R_OK) else None

    def _read(self, path: str) -> tuple[Array, bool] | None:
        try:
            return _read_file(path)
        except ImportError:
            answer = self._ask({"kind": "read", "path": path})
            return (answer.arrays["texels"].copy(), answer.header["is_float"]) if answer.arrays else None

    def _ask(self, request: Json, **arrays: Array) -> Message:
        deadline = time.monotonic() + _DECODING_SECONDS
        try:
            self._child = self._child or second_blender.start("images' decoder", "image_decoder")
            self._child.send(request, arrays)
            return self._child.wait(lambda: time.monotonic() > deadline)
        except (RenderError, OSError) as error:
            raise DecodingError(error) from error
        except CancelledError:
            raise DecodingError(f"decoding it took more than {_DECODING_SECONDS} s") from None
