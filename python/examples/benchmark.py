"""Measures views a second, with IDs and depth copied to the host: benchmark.py MODEL [--inside]

The cameras are unrelated to each other. They stand around the model, or with --inside anywhere in it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import vkpick

SIZES = [(128, 128), (640, 480), (1920, 1080)]
VIEWS_PER_CALL = 100


def random_cameras(scene: vkpick.Scene, count: int, inside: bool) -> list[vkpick.Camera]:
    bounds = scene.bounds()
    if bounds is None:
        sys.exit("the model is empty")
    random = np.random.default_rng(1)
    turn, rise = random.uniform(0, 2 * np.pi, count), random.uniform(-0.6, 0.8, count)
    away = np.stack([np.cos(turn) * np.cos(rise), np.sin(rise), np.sin(turn) * np.cos(rise)], 1)
    around = bounds.mean(0) + away * np.linalg.norm(bounds[1] - bounds[0])
    within = bounds[0] + random.uniform(0.1, 0.9, (count, 3)) * (bounds[1] - bounds[0])
    eyes = within if inside else around
    return [vkpick.Camera.look_at(eye, target) for eye, target in zip(eyes, eyes - away, strict=True)]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_package(renderer: vkpick.Renderer, cameras: list[vkpick.Camera], size: tuple[int, int]) -> float:
    """How long one view takes."""
    out = renderer.render(cameras[:VIEWS_PER_CALL], size)
    calls = [cameras[end - VIEWS_PER_CALL : end] for end in range(VIEWS_PER_CALL, len(cameras) + 1, VIEWS_PER_CALL)]
    return seconds(lambda: [renderer.render(some, size, out=out) for some in calls]) / (len(calls) * VIEWS_PER_CALL)


def time_command(model: str, cameras: list[vkpick.Camera], size: tuple[int, int]) -> float:
    """The same, less the command's start."""
    with tempfile.TemporaryDirectory() as folder:
        views = Path(folder, "views.jsonl")
        options = ["--size", f"{size[0]}x{size[1]}", "--views", str(views), "--ids", os.devnull, "--depth", os.devnull]

        def run(some: list[vkpick.Camera]) -> float:
            views.write_text("".join(json.dumps({"eye": one.eye, "target": one.target}) + "\n" for one in some))
            command = [sys.executable, "-m", "vkpick", "render", model, *options]
            return seconds(lambda: subprocess.run(command, stderr=subprocess.DEVNULL, check=True))

        start = min(run(cameras[:1]), run(cameras[:1]))
        return (run(cameras) - start) / (len(cameras) - 1)


def resident_mebibytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--inside", action="store_true")
    parser.add_argument("--seconds", type=float, default=2, help="about how long each measurement takes")
    parser.add_argument("--memory-views", type=int, default=100_000, help="how many views to watch memory over; Linux")
    args = parser.parse_args()
    scene = vkpick.load(args.model)
    renderer = vkpick.Renderer(scene)
    trial = random_cameras(scene, VIEWS_PER_CALL, args.inside)

    print(f"| Views a second on {renderer.device} | Package | Command |\n|---|--:|--:|")
    for size in SIZES:
        count = max(VIEWS_PER_CALL, int(args.seconds / time_package(renderer, trial, size)))
        cameras = random_cameras(scene, count, args.inside)
        package, command = time_package(renderer, cameras, size), time_command(args.model, cameras, size)
        print(f"| {size[0]}x{size[1]} | {1 / package:,.0f} | {1 / command:,.0f} |", flush=True)

    views = (trial[number % len(trial)] for number in range(args.memory_views))
    resident = [resident_mebibytes() for _ in renderer.stream(views, SIZES[0], batch=VIEWS_PER_CALL)]
    if resident:
        early = resident[len(resident) // 20]
        print(f"Memory: {early:.1f} MiB after a twentieth of {args.memory_views:,} views, {resident[-1]:.1f} after all")


if __name__ == "__main__":
    main()
