"""What Blender's own interface does not give of an image, from the libraries that come with Blender.

Each function raises ImportError in a Blender that lacks them.
"""

import importlib
import os
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .protocol import Array


def _library(name: str) -> Any:
    if not bpy.app.binary_path and hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()  # which Blender as a Python module keeps to itself
    return importlib.import_module(name)


def to_working_space(colours: Array, space: str) -> Array:
    usual = Path(bpy.utils.system_resource("DATAFILES", path="colormanagement")) / "config.ocio"
    configuration = _library("PyOpenColorIO").Config.CreateFromFile(os.environ.get("OCIO") or str(usual))
    working = bpy.data.colorspace.working_space if hasattr(bpy.data, "colorspace") else "scene_linear"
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


def read_tile(image: Any, number: int) -> tuple[Array, bool] | None:
    """Its straight texels in rows from the bottom, and whether they have more than 8 bits."""
    path = bpy.path.abspath(image.filepath_raw, library=image.library)
    row, column = divmod(number - 1001, 10)
    path = path.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
    for packed in image.packed_files:
        if packed.tile_number == number:
            with tempfile.TemporaryDirectory() as folder:  # Windows would not open a file that is still open
                file = Path(folder, "tile" + Path(packed.filepath).suffix)
                file.write_bytes(packed.packed_file.data)
                return _read_file(str(file))
    return _read_file(path)
