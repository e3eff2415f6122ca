"""Temporary folders for libraries that cannot open every name."""

import contextlib
import ctypes
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path


def plain_name(folder: Path) -> Path:
    """On Windows OpenVDB takes only ASCII, which a user's name may not be. Most disks keep a name that is."""
    if sys.platform == "win32" and not str(folder).isascii():
        name = ctypes.create_unicode_buffer(1 << 15)
        if ctypes.WinDLL("kernel32").GetShortPathNameW(str(folder), name, len(name)):
            return Path(name.value)
    return folder


@contextlib.contextmanager
def plainly_named_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield plain_name(Path(folder))
