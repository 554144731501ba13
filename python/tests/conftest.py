from collections.abc import Iterator

import numpy as np
import pytest
from support import SQUARE, placed

import vkpick


@pytest.fixture
def scene() -> vkpick.Scene:
    """Under `FRONT`, object 1 covers pixels 30,20 to 49,39, in front of object 2 from 10,10 to 69,49."""
    squares = vkpick.Scene()
    squares.add_mesh(*SQUARE, placed(z=1), "near", class_id=7, color=(255, 0, 0))
    squares.add_mesh(*SQUARE, np.diag([3, 2, 1, 1]), "far", class_id=9)
    return squares


@pytest.fixture
def renderer(scene: vkpick.Scene) -> Iterator[vkpick.Renderer]:
    validated = vkpick.Renderer(scene, validate=True)
    yield validated
    # A validation error in the last call fails the next one.
    assert validated.device
