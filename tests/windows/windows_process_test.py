"""What the extension does differently on Windows. It uses the harness of tests/blender."""

import ctypes
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import bpy
import numpy as np
import OpenEXR
import tomllib
import volumes_test
from building import add_mesh, add_modifier, world_nodes
from harness import SCRATCH, Array, BlenderTest, module, new_scene, notes, render
from mid_render import MidRenderTest

BPY = Path(sys.prefix, "Lib/site-packages/bpy")
KERNEL = ctypes.WinDLL("kernel32")
SYNCHRONIZE, QUERY_INFORMATION, WAIT_TIMEOUT = 0x100000, 0x1000, 0x102


def python_with_child(script: str) -> list[str]:
    """The command for a Python that has the installed child.py as `child`, and no Blender."""
    prelude = f"""import sys, types
sys.modules["bare"] = types.ModuleType("bare")
sys.modules["bare"].__path__ = [{str(module("child").ENGINE.parents[1])!a}]
from bare import child, protocol
"""
    return [sys.executable, "-c", prelude + script]


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.2)


def engines() -> int:
    """How many processes are running the engine's program."""
    numbers, size, name = (ctypes.c_uint32 * 4096)(), ctypes.c_uint32(), ctypes.create_unicode_buffer(4096)
    KERNEL.K32EnumProcesses(numbers, ctypes.sizeof(numbers), ctypes.byref(size))
    count = 0
    for number in numbers[: size.value // 4]:
        if process := KERNEL.OpenProcess(SYNCHRONIZE | QUERY_INFORMATION, False, number):
            if KERNEL.QueryFullProcessImageNameW(process, 0, name, ctypes.byref(ctypes.c_uint32(len(name)))):
                is_running = KERNEL.WaitForSingleObject(process, 0) == WAIT_TIMEOUT
                count += is_running and name.value.endswith(module("child").ENGINE.name)
            KERNEL.CloseHandle(process)
    return count


def suspend(process: Any) -> None:
    if ctypes.WinDLL("ntdll").NtSuspendProcess(int(process._handle)) != 0:
        raise OSError("the engine cannot be suspended")


class Archive(BlenderTest):
    def test_it_is_for_windows_and_carries_its_licences(self) -> None:
        with zipfile.ZipFile(os.environ["EQUILUX_ARCHIVE"]) as archive:
            manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
            names = set(archive.namelist())
        self.assertEqual(manifest["platforms"], ["windows-x64"])
        self.assertEqual({name for name in names if name.startswith("bin/")}, {"bin/equilux-blender.exe"})
        self.assertLessEqual({"LICENSE", "third-party/embree.txt", "third-party/mingw-w64-common.txt"}, names)

    def test_the_engine_says_what_it_is_when_started_by_hand(self) -> None:
        done = subprocess.run([module("child").ENGINE], capture_output=True, text=True, timeout=60)
        self.assertEqual(done.returncode, 2)
        self.assertIn("serves the Blender extension", done.stderr)


class Pipes(BlenderTest):
    def start(self, script: str) -> Any:
        child = module("child").Child("script", python_with_child(script), on_stdout=False)
        self.addCleanup(child.close)
        return child

    def test_they_carry_any_bytes_both_ways_at_once(self) -> None:
        echo = self.start("""link = child.connection_to_parent()
while True:
    print("noise", flush=True)
    protocol.write_message(link, protocol.read_message(link))""")
        sent = np.random.default_rng(1).integers(0, 256, 20 << 20, np.uint8)
        for _ in range(3):
            echo.send({"kind": "echo"}, {"bytes": sent})
        for _ in range(3):
            self.assertTrue(np.array_equal(echo.receive(120).arrays["bytes"], sent))

    def test_a_child_has_no_console_window(self) -> None:
        asks = "import ctypes; sys.exit(3 if ctypes.windll.kernel32.GetConsoleWindow() else 4)"
        with_window = subprocess.run(python_with_child(asks), creationflags=subprocess.CREATE_NEW_CONSOLE)
        self.assertEqual(with_window.returncode, 3)
        # Blender's launcher has no console, so a child that was not told otherwise would open one.
        starts = f"""started = child.Child("script", {python_with_child(asks)!a}, on_stdout=False)
sys.exit(started.process.wait(60))"""
        without = subprocess.run(python_with_child(starts), creationflags=subprocess.DETACHED_PROCESS)
        self.assertEqual(without.returncode, 4)

    def test_the_engine_ends_with_blender_and_does_not_hold_it_up(self) -> None:
        starts = """engine = child.start_engine()
engine.send({"kind": "find_devices", "settings": {"devices": "native"}})
engine.wait(lambda: False)
print(engine.process.pid, flush=True)
sys.stdin.read()"""
        for is_killed in (True, False):
            with self.subTest(is_killed=is_killed):
                parent = subprocess.Popen(
                    python_with_child(starts), stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
                self.enterContext(parent)
                self.addCleanup(parent.kill)
                assert parent.stdin and parent.stdout
                engine = KERNEL.OpenProcess(SYNCHRONIZE, False, int(parent.stdout.readline()))
                self.addCleanup(KERNEL.CloseHandle, engine)
                self.assertEqual(KERNEL.WaitForSingleObject(engine, 200), WAIT_TIMEOUT)
                parent.kill() if is_killed else parent.stdin.close()
                self.assertEqual(parent.wait(60), int(is_killed))
                self.assertEqual(KERNEL.WaitForSingleObject(engine, 60_000), 0)


class Engine(MidRenderTest):
    def assert_survives(self, fault: Callable[[], object], message: str) -> None:
        self.once_sampling(fault)
        with (
            mock.patch.object(module("child"), "SILENCE_SECONDS", module("child").SILENCE_SECONDS),
            self.assertRaisesRegex(RuntimeError, message),
        ):
            render()
        self.assert_recovers()

    def render_with_warnings(self, **variables: str) -> tuple[Array, list[str]]:
        job = module("final_render").RenderJob
        with (
            mock.patch.dict(os.environ, variables),
            mock.patch.object(job, "_warn", autospec=True, side_effect=job._warn) as warn,
        ):
            return render().colour, sorted({line for call in warn.call_args_list for line in call.args[1]})

    def test_it_is_killed(self) -> None:
        self.assert_survives(lambda: self.process.kill(), "Equilux: the engine ended with code 1")

    def test_it_crashes(self) -> None:
        def run_nothing() -> None:
            KERNEL.CreateRemoteThread(
                int(self.process._handle), None, None, ctypes.c_void_p(8), None, 0, None
            )

        self.assert_survives(run_nothing, "Equilux: the engine crashed with code 0xC0000005")

    def test_it_hangs(self) -> None:
        def hang() -> None:
            suspend(self.process)
            module("child").SILENCE_SECONDS = 0.2

        self.assert_survives(hang, "the engine has not answered")

    def test_closing_does_not_wait_for_one_that_has_stopped_reading(self) -> None:
        engine = module("child").start_engine()
        self.addCleanup(engine.close)
        engine.send({"kind": "find_devices", "settings": {"devices": "native"}})
        self.assertEqual(engine.receive(60).header["kind"], "devices")
        suspend(engine.process)
        engine.send({"kind": "mesh"}, {"positions": np.zeros(1 << 22, np.float32)})
        time.sleep(0.5)  # for the pipe to fill
        engine.close()
        with self.assertRaisesRegex(module("child").RenderError, "ended with code 1"):
            engine.receive(60)

    def test_it_denoises_with_blenders_library_whatever_that_prints(self) -> None:
        noisy = render().colour
        self.scene.cycles.use_denoising = True
        logs = []
        close = module("child").Child.close

        def keep_log(child: Any) -> None:
            child._log.seek(0)
            logs.append(child._log.read())
            close(child)

        with mock.patch.object(module("child").Child, "close", keep_log):
            denoised, warnings = self.render_with_warnings(OIDN_VERBOSE="2")
        self.assertEqual(warnings, [])
        self.assertIn(b"Intel(R) Open Image Denoise", b"".join(logs))
        self.assertFalse(np.array_equal(denoised, noisy))
        self.assert_agrees(denoised, render("CYCLES").colour)

    def test_without_a_denoiser_there_is_a_picture_and_a_warning(self) -> None:
        noisy = render().colour
        self.scene.cycles.use_denoising = True
        folder = SCRATCH / "denoiser"
        folder.mkdir()
        # First the folder is empty, and then it lacks only the CPU's device.
        for libraries in ([], ["OpenImageDenoise.dll", "OpenImageDenoise_core.dll"]):
            with self.subTest(libraries):
                for name in libraries:
                    shutil.copy(BPY / name, folder)
                picture, (warning,) = self.render_with_warnings(EQUILUX_DENOISER_PATH=str(folder))
                self.assertIn(
                    f"is not denoised: Open Image Denoise cannot be loaded from {folder}: ", warning
                )
                np.testing.assert_array_equal(picture, noisy)

    def test_a_compile_outlives_it_and_serves_the_next_render(self) -> None:
        def kill_while_compiling() -> None:
            wait_until(lambda: engines() == 2)
            module("render_engine").job.engine.process.kill()

        bpy.data.meshes["Cube"].materials.clear()  # since a driver takes long to compile for graphs
        self.scene.equilux.samples = 64
        built_in = render().colour
        wait_until(lambda: engines() == 0)
        module("devices").preferences().native = False
        cache = Path(os.environ["LOCALAPPDATA"], "equilux")
        shutil.rmtree(cache, ignore_errors=True)  # that of the tests' own Wine prefix
        # By default the built-in device would finish so short a render, and nothing would be compiled.
        self.enterContext(mock.patch.dict(os.environ, POCL_KERNEL_CACHE="0", EQUILUX_KERNELS="specialised"))
        with (
            mock.patch.object(module("final_render").RenderJob, "_publish_notes") as after_sending,
            self.assertRaisesRegex(RuntimeError, "ended with code 1"),
        ):
            after_sending.side_effect = lambda *_: kill_while_compiling()
            render()
        self.assertEqual((engines(), list(cache.glob("*.program"))), (1, []))
        wait_until(lambda: engines() == 0)
        self.assertEqual(len(list(cache.glob("*.program"))), 1)
        self.assert_agrees(render().colour, built_in)
        self.assertRegex(module("devices").measured["cpu0"]["name"], "^(pthread|cpu)-")


class Volumes(BlenderTest):
    def test_one_that_has_no_plain_name_for_its_temporary_file_is_listed(self) -> None:
        new_scene(empty=False, samples=1)
        smoke = volumes_test.medium("VolumePrincipled", {})
        add_modifier(add_mesh("cube"), smoke, ("MeshToVolume", {"Voxel Amount": 8}))
        with (
            mock.patch.object(module("temporary"), "plain_name", lambda folder: folder),
            mock.patch("tempfile.tempdir", str(SCRATCH)),
        ):
            self.assertGreater(render().colour.mean(), 0.01)
        self.assertIn("cannot be written to a temporary file", str(notes()))


class Program(BlenderTest):
    def test_it_reads_a_blend_file_and_denoises_with_blenders_library(self) -> None:
        scene = new_scene(empty=False, samples=4)
        scene.cycles.use_denoising = True
        nodes = world_nodes()
        nodes.output(nodes.new("Background", {"Color": nodes.new("TexSky", sky_type="PREETHAM")}))
        bpy.ops.wm.save_as_mainfile(filepath=str(SCRATCH / "shot.blend"), copy=True)
        blender = {"EQUILUX_BLENDER": sys.executable, "EQUILUX_DENOISER_PATH": str(BPY)}
        command = [
            os.environ["EQUILUX_PROGRAM"],
            "render",
            "shot.blend",
            "--devices",
            "native",
            "-o",
            "a.exr",
        ]
        done = subprocess.run(
            command, cwd=SCRATCH, env=os.environ | blender, capture_output=True, timeout=600
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn(b"warning", done.stderr)
        with OpenEXR.File(str(SCRATCH / "a.exr")) as source:
            (picture,) = (channel.pixels for channel in source.channels().values())
            np.testing.assert_allclose(picture[..., :3], render().colour, rtol=0.02, atol=2e-3)
