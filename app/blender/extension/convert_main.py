"""The script that `equilux shot.blend` gives to Blender, or to a Python that has bpy.

engine/io/blend/converter.cpp unpacks this package into a temporary folder, and writes a request on each line
of standard input. This file must get as far as its check of the version in any Blender.
"""

import importlib
import os
import queue
import shutil
import sys
import threading
import traceback
from pathlib import Path

PACKAGE = Path(__file__).parent
OLDEST_BLENDER = (4, 2)


def read_requests(descriptor: int, requests: "queue.SimpleQueue[bytes]") -> None:
    """The input ends only if Equilux has died, and then nobody else will tidy up."""
    # Not sys.stdin, whose lock would be held for ever.
    with open(descriptor, "rb", buffering=0) as lines:
        for line in lines:
            requests.put(line)
    for _ in range(3):  # the other thread may still be making files
        shutil.rmtree(PACKAGE.parent, ignore_errors=True)
    os._exit(1)


def main() -> None:
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # On Windows, a library that looks at standard input as it loads would wait for the thread's read to end.
    descriptor = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=read_requests, args=[descriptor, requests], daemon=True).start()
    import bpy

    if bpy.app.version < OLDEST_BLENDER:
        raise RuntimeError(f"Blender {bpy.app.version_string} is too old")
    sys.path.insert(0, str(PACKAGE.parent))
    convert = importlib.import_module(f"{PACKAGE.name}.convert")
    (PACKAGE.parent / "started").touch()
    conversion = convert.Conversion(os.environ["EQUILUX_FILE"], os.environ["EQUILUX_FORMAT"])
    while True:
        conversion.answer(requests.get(), PACKAGE.parent / "answer")


if __name__ == "__main__":
    try:
        main()
    except Exception:
        # Blender would carry on, and bpy may hang as Python exits.
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
