"""For tests that do something to the engine's process while it renders."""

from collections.abc import Callable
from typing import Any
from unittest import mock

from harness import BlenderTest, module, new_scene, render

ENDLESS = 1 << 20


class MidRenderTest(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(empty=False, samples=4)
        self.process: Any = None

    def once_sampling(self, action: Callable[[], object]) -> None:
        """Acts when the engine first reports samples, which is in the middle of an endless render."""
        self.scene.equilux.samples = ENDLESS
        record = module("devices").record

        def act(report: dict[str, Any]) -> Any:
            if report["spp"] > 0 and self.process is None:
                self.process = module("render_engine").job.engine.process
                action()
            return record(report)

        self.enterContext(mock.patch.object(module("devices"), "record", act))

    def assert_recovers(self) -> None:
        self.assertIsNotNone(self.process.wait(60))
        self.scene.equilux.samples = 4
        self.assertGreater(render().colour.mean(), 0.01)
