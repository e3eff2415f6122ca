"""The engine's process and its devices."""

import os
import re
import signal
import subprocess
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import bpy
import numpy as np
from building import add_mesh, add_object, set_all, world_nodes
from drawing import Drawing
from harness import SCRATCH, module, notes, render
from mid_render import ENDLESS, MidRenderTest


class Process(MidRenderTest):
    def use_opencl(self) -> None:
        module("devices").preferences().native = False
        bpy.data.meshes["Cube"].materials.clear()  # since a driver takes long to compile for graphs

    def test_killing_the_engine_leaves_blender_alive_with_a_message(self) -> None:
        self.once_sampling(lambda: self.process.kill())
        with self.assertRaisesRegex(RuntimeError, r"Equilux: the engine was ended by a signal \(Killed\)"):
            render()
        self.assert_recovers()

    def test_an_engine_that_hangs_is_given_up(self) -> None:
        child = module("child")
        self.addCleanup(setattr, child, "SILENCE_SECONDS", limit := child.SILENCE_SECONDS)

        def hang() -> None:
            self.process.send_signal(signal.SIGSTOP)
            child.SILENCE_SECONDS = 0.2

        self.once_sampling(hang)
        with self.assertRaisesRegex(RuntimeError, "the engine has not answered"):
            render()
        child.SILENCE_SECONDS = limit
        self.assert_recovers()

    def test_cancelling_keeps_the_partial_picture_even_if_the_engine_hangs(self) -> None:
        self.scene.equilux.samples = ENDLESS
        engine = module("render_engine").EquiluxRenderEngine
        pictures: list[Any] = []

        # Nobody can press Esc in the background, so Blender's answer is replaced.
        class Host:
            def __init__(self, real: Any) -> None:
                self.real = real

            def __getattr__(self, name: str) -> Any:
                return getattr(self.real, name)

            def test_break(self) -> bool:
                return len(pictures) == 2

            def update_result(self, result: Any) -> None:
                pictures.append(np.array(result.layers[0].passes["Combined"].rect))
                self.real.update_result(result)

        def render_job(job: Any, host: Any, depsgraph: Any) -> None:
            self.assertIsInstance(host, engine)
            self.process = job.engine.process
            try:
                real_render(job, Host(host), depsgraph)
            finally:
                self.process.send_signal(signal.SIGSTOP)

        real_render = module("final_render").RenderJob.render
        with mock.patch.object(module("final_render").RenderJob, "render", render_job):
            kept = render().colour
        self.assertFalse(np.array_equal(*pictures))
        np.testing.assert_array_equal(kept[::-1].reshape(-1, 3), pictures[1][:, :3])
        self.assertGreater(kept.mean(), 0.01)
        self.assert_recovers()

    def test_an_animation_has_one_engine_and_sends_a_mesh_once(self) -> None:
        child = module("child").Child
        set_all(self.scene.render, engine="EQUILUX", filepath=str(SCRATCH / "frame#"))
        self.scene.frame_end = 3
        with mock.patch.object(child, "send", autospec=True, side_effect=child.send) as send:
            bpy.ops.render.render(animation=True)
        kinds = [call.args[1]["kind"] for call in send.call_args_list]
        self.assertEqual((kinds.count("mesh"), kinds.count("render")), (1, 3))
        (engine,) = {call.args[0] for call in send.call_args_list}
        self.assertIsNotNone(engine.process.wait(60))

    def test_the_bvh_does_not_change_the_picture(self) -> None:
        add_mesh("monkey", size=3).modifiers.new("", "SUBSURF")
        usual = render().colour
        for self.scene.equilux.bvh in ("QUICK", "THOROUGH"):
            np.testing.assert_array_equal(render().colour, usual)

    def test_a_second_render_bakes_a_sky_only_if_it_has_changed(self) -> None:
        nodes = world_nodes()
        sky = nodes.new("TexSky", sky_type="PREETHAM")
        background = nodes.new("Background", {"Color": sky})
        nodes.output(background)
        before = render().colour
        self.assert_agrees(before, render("CYCLES").colour)
        with mock.patch.object(module("second_blender"), "_SCRIPT", "raise SystemExit('no baking today')"):
            background.inputs["Strength"].default_value = 2
            self.assertAlmostEqual(render().colour[0, 0, 0] / before[0, 0, 0], 2, places=2)
            sky.turbidity = 3
            with self.assertRaisesRegex(RuntimeError, "the sky's baker ended with code 1: no baking today"):
                render()

    def test_the_archive_holds_no_library_under_the_gpl(self) -> None:
        with zipfile.ZipFile(os.environ["EQUILUX_ARCHIVE"]) as archive:
            self.assertNotIn("third-party/libjbig0", archive.namelist())

    def test_odd_scenes(self) -> None:
        cube = bpy.data.objects["Cube"]
        cube.data.vertices[0].co.x = float("nan")
        add_mesh("circle")  # which has no faces
        add_mesh("plane").scale = (0, 0, 0)
        self.assertTrue(np.isfinite(render().colour).all())
        self.assertEqual(notes(), {"Object 'Cube'": ["faces whose positions are not finite are left out"]})
        bpy.data.batch_remove([item for item in bpy.data.objects if item.type != "CAMERA"])
        np.testing.assert_allclose(render().colour, 0.0509, atol=1e-3)
        self.scene.camera = add_object("Empty", None)
        with self.assertRaisesRegex(RuntimeError, "not a perspective, orthographic or panoramic camera"):
            render()

    def test_the_engine_refuses_a_damaged_mesh(self) -> None:
        indices, points = np.array([0, 1, 7], np.int32), {"positions": np.eye(3, dtype=np.float32)}
        points["radii"] = np.ones(3, np.float32)
        box = {"shape": "voxels", "grids": {"a": {"shape": [2, 2, 2, 1]}}}
        cases: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
            "out of range": ({}, points | {"corner_vertices": indices, "triangles": indices}),
            "8 in all": ({"shape": "curves"}, points | {"point_counts": indices, "materials": indices}),
            "two keys or more": ({"shape": "points", "keys": 2}, points),
            "do not match its size": (box, {}),
        }
        for cause, (fields, arrays) in cases.items():
            engine = module("child").start_engine()
            self.addCleanup(engine.close)
            engine.send({"kind": "mesh", "key": "a", **fields}, arrays)
            with self.assertRaisesRegex(module("child").RenderError, cause):
                engine.receive(60)

    def test_the_archive_carries_its_libraries(self) -> None:
        render()
        program = module("child").ENGINE
        listing = subprocess.check_output(["ldd", program], text=True)
        outside = {
            name for name, path in re.findall(r"(\S+)\.so\S* => (\S+)", listing) if "/bin/lib/" not in path
        }
        self.assertLessEqual(
            outside, {"libc", "libm", "libz", "libstdc++", "libgcc_s", "libdl", "libpthread", "librt"}
        )

    def test_devices_and_overrides(self) -> None:
        devices = module("devices")
        self.assertEqual(bpy.ops.equilux.find_devices(), {"FINISHED"})
        (cpu,) = [device for device in devices.preferences().devices if not device.exclusion]
        self.assertEqual(cpu.name, "cpu0")
        usual = render().colour
        devices.preferences().manual_ratio, cpu.weight, cpu.work_group = True, 3, 2
        np.testing.assert_array_equal(render().colour, usual)
        self.assertEqual((devices.measured["cpu0"]["share"], devices.measured["cpu0"]["work_group"]), (1, 2))
        self.assertGreater(devices.measured["cpu0"]["samples_per_second"], 0)
        cpu.weight = 0
        with self.assertRaisesRegex(RuntimeError, "every weight is 0"):
            render()
        cpu.use = False
        with self.assertRaisesRegex(RuntimeError, "every device is switched off"):
            render()

    def test_the_bundled_loader_finds_the_systems_opencl(self) -> None:
        preferences = module("devices").preferences()
        found = []
        for preferences.native in (True, False):
            bpy.ops.equilux.find_devices()
            found.append({device.label for device in preferences.devices if not device.exclusion})
        self.assertTrue(found[1] - found[0])

    def test_the_bundled_loader_finds_a_driver_that_only_a_variable_names(self) -> None:
        named = {"OCL_ICD_VENDORS": "absent.icd", "OCL_ICD_FILENAMES": "libpocl.so.2"}
        self.enterContext(mock.patch.dict(os.environ, named))
        self.use_opencl()
        render()
        self.assertRegex(module("devices").measured["cpu0"]["name"], "^(pthread|cpu)-")

    def test_a_gpu_with_no_driver_is_named_at_f12_and_in_the_panel(self) -> None:
        card = SCRATCH / "root/sys/bus/pci/devices/0000:01:00.0"
        card.mkdir(parents=True)
        (card / "class").write_text("0x030000")
        (card / "vendor").write_text("0x10de")
        preload = Path(os.environ["EQUILUX_ARCHIVE"]).parent / "tests/faults/libfake_root.so"
        faked = {"LD_PRELOAD": str(preload), "FAKE_ROOT": str(SCRATCH / "root")}
        self.enterContext(mock.patch.dict(os.environ, faked))
        self.use_opencl()
        job = module("final_render").RenderJob
        with mock.patch.object(job, "_warn", autospec=True, side_effect=job._warn) as warn:
            render()
        told = {line for call in warn.call_args_list for line in call.args[1] if "GPU" in line}
        self.assertEqual(len(told), 1)
        self.assertRegex(told.pop(), r"gpu0 \(NVIDIA GPU\) cannot be used: .* install")

        for search in (False, True):
            if search:
                bpy.ops.equilux.find_devices()
            labels = " ".join(Drawing(module("panels").EQUILUX_PT_devices).labels)
            self.assertEqual(labels.count("kernel driver is not loaded"), 1)
