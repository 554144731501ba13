"""Makes a labelled data set of random objects on a table, in COCO's and BOP's formats: table.py FOLDER [COUNT]"""

import sys
from pathlib import Path

import numpy as np

import vkpick

CLASSES = {1: "box", 2: "drum", 3: "cone"}
SIZE = (640, 480)


def solid(sides: int, top_radius: float) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces of a prism or a cone that stands on the origin, with Z up."""
    turn = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    ring = np.stack([np.cos(turn), np.sin(turn), np.zeros(sides)], 1)
    vertices = np.vstack([ring, ring * top_radius + (0, 0, 1), (0, 0, 0), (0, 0, 1)])
    low, next_low = np.arange(sides), np.roll(np.arange(sides), -1)
    high, next_high, base = low + sides, next_low + sides, np.full(sides, 2 * sides)
    corners = [(low, next_low, next_high), (low, next_high, high), (base, next_low, low), (base + 1, high, next_high)]
    return vertices, np.vstack([np.stack(triangles, 1) for triangles in corners])


SHAPES = {1: solid(4, 1), 2: solid(32, 1), 3: solid(32, 0.05)}


def arrange(seed: int) -> tuple[vkpick.Scene, list[vkpick.Camera]]:
    """Eight objects on a table, each in its own cell of a grid, and three cameras. The unit is the metre."""
    random = np.random.default_rng(seed)
    scene = vkpick.Scene()
    table = np.diag([0.7, 0.7, -0.03, 1])
    scene.add_mesh(*SHAPES[1], table, "table", color=(150, 110, 70))
    for cell in random.choice(16, 8, replace=False):
        class_id = int(random.choice(list(CLASSES)))
        turn = random.uniform(0, 2 * np.pi)
        radius, height = random.uniform(0.04, 0.07), random.uniform(0.08, 0.25)
        transform = np.diag([1, 1, height, 1])
        transform[:2, :2] = radius * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        transform[:2, 3] = (np.array(divmod(cell, 4)) - 1.5) * 0.18 + random.uniform(-0.02, 0.02, 2)
        scene.add_mesh(*SHAPES[class_id], transform, class_id=class_id, color=random.uniform(0.2, 1, 3))
    eyes = [(np.cos(turn), np.sin(turn), random.uniform(0.3, 0.7)) for turn in random.uniform(0, 2 * np.pi, 3)]
    return scene, [vkpick.Camera.look_at(eye, (0, 0, 0.05), up=(0, 0, 1), fov=35) for eye in eyes]


def main(folder: Path, count: int) -> None:
    with vkpick.CocoWriter(folder / "coco", CLASSES) as coco:
        for number in range(count):
            scene, cameras = arrange(number)
            renderer = vkpick.Renderer(scene, up=(0, 0, 1))
            coco.add(renderer, cameras, SIZE)
            with vkpick.BopWriter(folder / "bop" / f"{number:06}") as bop:
                bop.add(renderer, cameras, SIZE)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 4)
