"""Makes table.py's BOP scenes on a Ray cluster: cluster.py FOLDER COUNT

Run it again after an interruption, and it makes only what is missing. Every node must see FOLDER.
Ray joins the cluster that RAY_ADDRESS names, or else starts one on this machine.
"""

import shutil
import sys
from pathlib import Path

import ray
from table import SIZE, arrange

import vkpick


def make_scene(scene: vkpick.Scene, cameras: list[vkpick.Camera], folder: Path, size: tuple[int, int]) -> None:
    # The folder gets its name last, so one that has its name is complete.
    unfinished = folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    with vkpick.BopWriter(unfinished) as bop:
        bop.add(vkpick.Renderer(scene, up=(0, 0, 1)), cameras, size)
    unfinished.rename(folder)


def main(folder: Path, count: int) -> None:
    ray.init()
    task = ray.remote(make_scene)
    folders = [folder.resolve() / f"{number:06}" for number in range(count)]
    # Each scene has its own seed, so neither the order nor the worker changes a file.
    missing = [(seed, path) for seed, path in enumerate(folders) if not path.exists()]
    ray.get([task.remote(*arrange(seed), path, SIZE) for seed, path in missing])
    print(f"made {len(missing)} of {count} scenes")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
