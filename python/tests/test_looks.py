import pickle

import numpy as np
import pytest
from support import FRONT, SIZE

from vkpick import Environment, Light, Renderer, Scene, View


def test_each_view_has_its_own_light(renderer: Renderer) -> None:
    blue = pickle.loads(pickle.dumps(Environment(np.full((1, 2, 3), (0, 0, 0.5)))))
    views = [
        View(FRONT, light=Light(blue), background="environment"),
        View(FRONT, light=Light(blue, exposure=-1), background="environment"),
        View(FRONT, light=Light(environment_strength=0, key_color=(0, 255, 0))),
        FRONT,
    ]
    out = renderer.render(views, SIZE, ("color", "ids"), background=(1, 2, 3), light=Light(Environment("sunset")))
    assert out.color[:, 0, 0, :3].tolist() == [[0, 0, 188], [0, 0, 137], [1, 2, 3], [1, 2, 3]]
    assert (out.color[:, 15, 15, :3] > 0).tolist() == [[0, 0, 1], [0, 0, 1], [0, 1, 0], [1, 1, 1]]
    assert (out.ids == out.ids[0]).all()


def test_samples_edges_and_colouring_last_for_one_call(renderer: Renderer) -> None:
    plain = renderer.render(FRONT, SIZE, "color").color
    lined = renderer.render(FRONT, SIZE, "color", edges=True, samples=4).color
    assert lined[0, 30, 30, 0] < plain[0, 30, 30, 0] - 20
    colored = renderer.render(FRONT, SIZE, "color", color_by="object").color
    (near, near_color), (far, _) = renderer.legend("object")
    assert (near, far) == ("near", "far")
    assert colored[0, 30, 40, :3].argmax() == np.argmax(near_color) != plain[0, 30, 40, :3].argmax()
    assert (renderer.render(FRONT, SIZE, "color").color == plain).all()


def test_each_renderer_has_its_own_point_size() -> None:
    scene = Scene()
    scene.add_mesh([[0.03, 0.03, 0]], [[0]])
    small, large = Renderer(scene, validate=True), Renderer(scene, validate=True, point_size=6)
    assert [one.render(FRONT, SIZE, "ids").ids.sum() for one in (small, large, small)] == [9, 36, 9]


def test_a_wrong_look_is_refused(renderer: Renderer) -> None:
    with pytest.raises(FileNotFoundError):
        Environment("nowhere.hdr")
    with pytest.raises(ValueError, match="point size"):
        Renderer(renderer.scene, point_size=10)
    with pytest.raises(ValueError, match="samples"):
        renderer.render(FRONT, SIZE, "color", samples=0)
    with pytest.raises(ValueError, match="exposure"):
        renderer.render(View(FRONT, light=Light(exposure=np.nan)), SIZE, "color")
    with pytest.raises(ValueError, match="no properties"):
        renderer.render(FRONT, SIZE, "color", color_by="weight")
