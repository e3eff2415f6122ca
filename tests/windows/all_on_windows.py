"""The extension's tests that can run on Windows, and those that are only for it."""

import os
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

import volumes_test
from harness import SCRATCH, module

_LEFT_OUT = (
    "blend_files_test.",  # they are of the program, and use shell scripts and signals
    "race_test.",  # it is of a script
    # These use signals, ldd or Linux's drivers. windows_process_test.py has their counterparts.
    "process_test.Process.test_killing_the_engine",
    "process_test.Process.test_an_engine_that_hangs",
    "process_test.Process.test_cancelling_keeps",
    "process_test.Process.test_the_archive_",
    "process_test.Process.test_the_bundled_loader",
    "process_test.Process.test_a_gpu_with_no_driver",
)


def _cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        yield from _cases(item) if isinstance(item, unittest.TestSuite) else [item]


def load_tests(loader: unittest.TestLoader, *_: object) -> unittest.TestSuite:
    # As for a user whose name is not ASCII.
    tempfile.tempdir = os.environ["TEMP"] = os.environ["TMP"] = str(SCRATCH)
    # Blender itself cannot save a .vdb file there by the usual name.
    vars(volumes_test)["SCRATCH"] = module("temporary").plain_name(SCRATCH)
    here = Path(__file__).parent
    files = [*here.glob("*_test.py"), *sorted(here.parent.glob("blender/*_test.py"))]
    found = loader.loadTestsFromNames([file.stem for file in files])
    return unittest.TestSuite(case for case in _cases(found) if not case.id().startswith(_LEFT_OUT))
