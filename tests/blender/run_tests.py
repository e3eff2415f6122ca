"""Runs the named tests, or all of them, in one Blender."""

import os
import sys
import unittest

outcome = unittest.main(
    None, argv=["", *(sys.argv[1:] or ["discover", "-p", "*_test.py"])], verbosity=2, exit=False
)
sys.stderr.flush()
# bpy may hang as Python exits, once it has had a render engine that is written in Python.
os._exit(0 if outcome.result.wasSuccessful() and outcome.result.testsRun else 1)
