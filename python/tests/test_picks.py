"""Picks, snaps, regions and rays."""

import numpy as np
import pytest
from support import FAR, FRONT, NEAR, SIZE, SQUARE, painted

import vkpick
from vkpick import NO_ELEMENT, Renderer, Scene


@pytest.mark.parametrize("method", ["ssbo", "ray"])
def test_picks_equal_the_mask(renderer: Renderer, method: str) -> None:
    y, x = np.indices(SIZE[::-1]).reshape(2, -1)
    hits = renderer.pick(FRONT, np.stack([x, y], 1), SIZE, method=method)
    assert (hits.ids == painted(FAR, NEAR).ravel()).all()
    hit = hits.ids > 0
    assert np.allclose(hits.positions[hit, 0], (x[hit] + 0.5 - 40) / 10, atol=1e-3)
    assert (hits.vertices[hit] == SQUARE[1][hits.elements[hit]]).all()
    assert (hits.distances[~hit] == np.inf).all()
    assert renderer.pick(FRONT, [], SIZE).ids.shape == (0,)


def test_a_snap_moves_to_the_closest_corner_or_edge(renderer: Renderer) -> None:
    hits = renderer.pick(FRONT, [[48, 22], [40, 22], [40, 30]], SIZE, snap=("vertex", "edge"), within=4)
    assert hits.snapped.tolist() == [True, True, False]
    assert np.allclose(hits.positions[:2], [[1, 1, 1], [0.05, 1, 1]], atol=1e-3)
    assert hits.vertices[:2].tolist() == [[2, NO_ELEMENT, NO_ELEMENT], [2, 3, NO_ELEMENT]]
    with pytest.raises(ValueError, match="corner"):
        renderer.pick(FRONT, [[0, 0]], SIZE, snap="corner")
    with pytest.raises(ValueError, match="whole numbers"):
        renderer.pick(FRONT, [[0.5, 0]], SIZE)


def test_each_kind_of_region_selects(renderer: Renderer) -> None:
    assert renderer.select(FRONT, SIZE, rect=(35, 25, 45, 35)).tolist() == [1]
    assert renderer.select(FRONT, SIZE, rect=(35, 25, 45, 35), through=True).tolist() == [1, 2]
    assert renderer.select(FRONT, SIZE, circle=(40, 30, 16), enclosed=True).tolist() == [1]
    assert renderer.select(FRONT, SIZE, lasso=[(0, 0), (30, 0), (0, 30)]).tolist() == [2]
    assert renderer.select(FRONT, SIZE, mask=painted((255, 46, 36, 48, 38)), elements=True).tolist() == [[1, 0, 0]]
    with pytest.raises(ValueError, match="exactly one"):
        renderer.select(FRONT, SIZE)


def test_rays_of_any_length_hit_at_their_distance(scene: Scene) -> None:
    renderer = Renderer(scene)
    hits = renderer.cast([[0.5, 0, 5], [2, 0, -3], [9, 0, 5]], [[0, 0, -7], [0, 0, 0.1], [0, 0, -1]])
    assert hits.ids.tolist() == [1, 2, 0]
    assert np.allclose(hits.distances, [4, 3, np.inf])
    assert hits.normals.tolist() == [[0, 0, 1], [0, 0, -1], [0, 0, 0]]
    with pytest.raises(ValueError, match="not zero"):
        renderer.cast([[0, 0, 0]], [[0, 0, 0]])


def test_points_and_lines_keep_their_numbers_and_survey_coordinates_their_millimetres() -> None:
    far = np.array([500_000.001, 4_000_000.002, 0])
    scene = Scene()
    scene.add_mesh(SQUARE[0] + far)
    scene.add_mesh(SQUARE[0] * 2 + far, [[0, 1], [1, 2]])
    camera = vkpick.Camera.look_at(far + np.array([0, 0, 5]), far, ortho=6)
    hits = Renderer(scene, validate=True).pick(camera, [[49, 19], [59, 30]], SIZE, snap=("vertex", "edge"), within=3)
    assert (hits.ids.tolist(), hits.elements.tolist()) == ([1, 2], [2, 1])
    assert np.abs(hits.positions[0] - far - (1, 1, 0)).max() < 1e-6
