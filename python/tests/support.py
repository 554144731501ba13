"""Shapes and cameras whose answers are known."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import vkpick

ASSETS = Path(__file__).parents[2] / "assets"
EXAMPLES = Path(__file__).parents[1] / "examples"

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]])
SIZE = (80, 60)
FRONT = vkpick.Camera.look_at((0, 0, 5), (0, 0, 0), ortho=6)
"""Ten pixels a unit."""


def placed(x: float = 0, y: float = 0, z: float = 0) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def painted(*boxes: tuple[int, int, int, int, int]) -> np.ndarray:
    """An image of `SIZE`, from values and their boxes. Later ones cover earlier ones."""
    image = np.zeros(SIZE[::-1], np.uint32)
    for value, left, top, right, bottom in boxes:
        image[top : bottom + 1, left : right + 1] = value
    return image


NEAR, FAR = (1, 30, 20, 49, 39), (2, 10, 10, 69, 49)


def light_of(srgb: np.ndarray) -> np.ndarray:
    """Decodes values from 0 to 255."""
    share = srgb / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def ids_of(renderer: vkpick.Renderer) -> np.ndarray:
    return renderer.render(FRONT, SIZE, "ids").ids[0]


def python(*arguments: object, **environment: str) -> str:
    """Runs another interpreter, which must succeed, and returns what it printed."""
    command = [sys.executable, *map(str, arguments)]
    variables = {**os.environ, "PYTHONPATH": str(Path(__file__).parent), **environment}
    done = subprocess.run(command, capture_output=True, text=True, env=variables, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout
