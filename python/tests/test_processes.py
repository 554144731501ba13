"""Threads, signals, forks, a missing driver, the command and the viewer."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import ASSETS, FAR, FRONT, NEAR, SIZE, ids_of, painted, python

import vkpick
from vkpick import Renderer, Scene, View

START = """
import multiprocessing, os, vkpick
from support import *
scene = vkpick.Scene()
scene.add_mesh(*SQUARE)
renderer = vkpick.Renderer(scene)
"""


def test_threads_take_turns_on_one_renderer(renderer: Renderer) -> None:
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda id: renderer.render(View(FRONT, hidden=[id]), SIZE).ids[0], [1, 2] * 8)
        assert (np.array(list(found)) == [painted(FAR), painted(NEAR)] * 8).all()


def test_another_thread_runs_during_a_call_and_its_ctrl_c_stops_it(renderer: Renderer) -> None:
    views = [View(FRONT, hidden=[1 + number % 2]) for number in range(20_000)]
    out = vkpick.Masks(depth=np.zeros((len(views), 8, 8), np.float32))

    def interrupt_once_started() -> None:
        while not out.depth[0].any():
            pass
        os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_started, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        renderer.render(views, (8, 8), "depth", out=out)
    assert not out.depth[-1].any()
    assert (ids_of(renderer) == painted(FAR, NEAR)).all()


def test_a_fork_renders_unless_its_parent_has_used_vulkan() -> None:
    script = """
def work(_):
    global renderer
    hit = renderer.cast([[0, 0, 1]], [[0, 0, -1]]).ids[0]
    try:
        return f"{hit} {ids_of(vkpick.Renderer(scene)).sum()}"
    except vkpick.ForkError as error:
        renderer = None
        return f"{hit} {error}"

for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(*pool.map(work, [0]))
    ids_of(renderer)
"""
    before, after = python("-c", START + script).splitlines()
    assert before == "1 400"
    assert after.startswith("1 this process was forked")
    assert "spawn" in after


def test_without_a_driver_rays_work_and_the_error_says_what_to_install() -> None:
    script = """
print(renderer.cast([[0, 0, 1]], [[0, 0, -1]]).ids[0])
try:
    ids_of(renderer)
except vkpick.GpuError as error:
    print(error)
"""
    hit, message = python("-c", START + script, VK_DRIVER_FILES="none.json", VK_ICD_FILENAMES="none.json").splitlines()
    assert hit == "1"
    assert "mesa-vulkan-drivers" in message
    assert "container" in message


def test_a_device_is_chosen_by_number_or_name(scene: Scene) -> None:
    usable = next(device for device in vkpick.devices() if not device.lacks)
    assert Renderer(scene, usable.number).device == Renderer(scene, usable.name[:6]).device == usable.name
    with pytest.raises(vkpick.GpuError, match="abacus"):
        ids_of(Renderer(scene, "abacus"))
    with pytest.raises(TypeError, match="each process"):
        pickle.dumps(Renderer(scene))


def test_the_package_installs_the_command() -> None:
    command = Path(sys.executable).with_name("vkpick")
    assert json.loads(subprocess.check_output([command, "info", ASSETS / "fox.md2", "--json"]))["objects"] == 1
    statuses = [subprocess.call([command, "info", wrong], stderr=subprocess.DEVNULL) for wrong in ("absent.glb", "-x")]
    assert statuses == [1, 2]


def test_show_says_why_there_is_no_window(scene: Scene, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(vkpick.Error, match="display"):
        vkpick.show(scene)


def test_show_opens_the_scene_with_its_ids() -> None:
    script = """
import subprocess, sys, pickle
from vkpick._show import _options
scene.remove(1)
scene.add_mesh(SQUARE[0] * 99, SQUARE[1], name="wall")
child = [sys.executable, "-c", "from vkpick._show import serve; serve()", "--no-ui", "--print-events"]
viewer = subprocess.Popen([*child, *_options(scene, FRONT, SIZE)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
try:
    viewer.stdin.write(pickle.dumps(scene))
    viewer.stdin.close()
    viewer.stdout.readline()
    subprocess.run(["xdotool", "mousemove", "40", "30", "click", "1"], check=True)
    print(viewer.stdout.readline().decode())
finally:
    viewer.kill()
"""
    command = ["xvfb-run", "--auto-servernum", sys.executable, "-c", START + script]
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent), "WAYLAND_DISPLAY": ""}
    event = subprocess.check_output(command, env=environment, text=True, timeout=120)
    assert '"id":2' in event
    assert '"name":"wall"' in event
