"""A Blender in the background, for what the first cannot do while it renders or without touching its file."""

import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

import bpy

from .child import Child, connection_to_parent
from .protocol import Message, read_message, write_message

_SCRIPT = """import importlib, os, sys
folder, package = os.path.split(os.environ["EQUILUX_EXTENSION"])
sys.path.insert(0, folder)
importlib.import_module(package + ".{}").main()"""


def start(name: str, module: str) -> Child:
    """It runs the main() of that module of the extension, which must call serve()."""
    # Blender as a Python module has no program of its own.
    options = ["--background", "--factory-startup", "--python-expr"]
    command = [bpy.app.binary_path, *options] if bpy.app.binary_path else [sys.executable, "-c"]
    environment = {**os.environ, "EQUILUX_EXTENSION": str(Path(__file__).parent)}
    return Child(name, [*command, _SCRIPT.format(module)], environment, on_stdout=False)


def serve(work: str, answer: Callable[[Message], Message]) -> None:
    """Answers the first Blender until it hangs up or something fails, and then ends the process."""
    connection = connection_to_parent()
    try:
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                write_message(connection, answer(read_message(connection)))
    except Exception as error:
        write_message(connection, Message({"kind": "error", "text": f"{work} failed: {error}"}))
    os._exit(0)
