"""Images, and what is counted in them."""

import numpy as np
import pytest
from support import ASSETS, FAR, FRONT, NEAR, SIZE, SQUARE, ids_of, light_of, painted, placed

import vkpick
from vkpick import Camera, Renderer, Scene, View


def test_each_output_has_its_worked_out_values(renderer: Renderer) -> None:
    names = ("ids", "classes", "depth", "normals", "positions", "elements", "barycentrics", "color")
    out = renderer.render([FRONT, FRONT], SIZE, names)
    ids = painted(FAR, NEAR)
    hit = ids > 0
    assert (out.ids == ids).all()
    assert (out.classes == np.array([0, 7, 9])[ids]).all()
    assert np.allclose(out.depth, np.array([np.inf, 4, 5])[ids], atol=1e-4)
    assert np.allclose(out.normals, hit[..., None] * [0, 0, 1], atol=1e-4)
    y, x = np.indices(ids.shape) + 0.5
    positions = np.stack([(x - 40) / 10, (30 - y) / 10, ids == 1], -1) * hit[..., None]
    assert np.allclose(out.positions, positions, atol=1e-3)
    assert (out.elements[1][~hit] == vkpick.NO_ELEMENT).all()
    corners = SQUARE[0][SQUARE[1][out.elements[1][ids == 1]]]
    weighted = np.einsum("nk,nkj->nj", out.barycentrics[1][ids == 1], corners)
    assert np.allclose(weighted[:, :2], positions[ids == 1][:, :2], atol=1e-3)
    red, green, _, alpha = out.color[1, 30, 40].tolist()
    assert red > 2 * green
    assert alpha == 255
    assert not hasattr(out, "uvs")


def test_a_texture_lies_as_its_uvs_say() -> None:
    scene = Scene()
    texture = np.kron([[[255, 0, 0]], [[0, 0, 255]]], np.ones((8, 8, 1), int))
    scene.add_mesh(*SQUARE, uvs=[[0, 1], [1, 1], [1, 0], [0, 0]], texture=texture)
    out = Renderer(scene, validate=True).render(FRONT, SIZE, ("uvs", "color"))
    assert np.allclose(out.uvs[0, 24, 32], (0.125, 0.225), atol=1e-3)
    assert [out.color[0, y, 40, :3].argmax() for y in (24, 35)] == [0, 2]


def test_a_result_owns_its_arrays_unless_it_is_passed_back(scene: Scene, renderer: Renderer) -> None:
    first = renderer.render(FRONT, SIZE)
    scene.remove(1)
    assert (ids_of(renderer) == painted(FAR)).all()
    assert (first.ids == painted(FAR, NEAR)).all()
    assert renderer.render(FRONT, SIZE, out=first).ids is first.ids
    assert (first.ids == painted(FAR)).all()
    for wrong in (first.ids[:, ::2], first.ids.astype("i4"), np.broadcast_to(np.uint32(0), first.ids.shape)):
        with pytest.raises(ValueError, match=r"out\.ids"):
            renderer.render(FRONT, SIZE, "ids", out=vkpick.Masks(ids=wrong))
    with pytest.raises(ValueError, match="shares its memory"):
        renderer.render(FRONT, SIZE, ("ids", "classes"), out=vkpick.Masks(ids=first.ids, classes=first.ids))


def test_each_view_has_its_own_poses_and_the_scene_keeps_its_own(scene: Scene, renderer: Renderer) -> None:
    views = [View(FRONT, {1: placed(x=1, z=1)}), FRONT, View(FRONT, hidden={2})]
    expected = [painted(FAR, (1, 40, 20, 59, 39)), painted(FAR, NEAR), painted(NEAR)]
    assert (renderer.render(views, SIZE).ids == expected).all()
    with pytest.raises(KeyError, match="ID 5"):
        renderer.render(View(FRONT, hidden=[1, 5]), SIZE)
    assert scene.is_visible(1)
    assert (ids_of(renderer) == expected[1]).all()


def test_a_views_time_poses_an_animation() -> None:
    scene = vkpick.load(ASSETS / "fox.md2")
    renderer = Renderer(scene, validate=True)
    camera = scene.overview(SIZE)
    rest, later = renderer.render([camera, View(camera, time=0.35)], SIZE).depth
    scene.set_time(0.35)
    assert (renderer.render(camera, SIZE).depth == later).all()
    assert (rest != later).any()


def test_a_stream_gives_every_view_once_from_two_sets_of_arrays(renderer: Renderer) -> None:
    views = [View(FRONT, {1: placed(x=step / 10, z=1)}, [2]) for step in range(14)]
    lefts, buffers = [], []
    for masks in renderer.stream(iter(views), SIZE, "ids", batch=3):
        lefts += [mask.any(0).argmax() for mask in masks.ids]
        buffers.append(masks.ids)
    assert lefts == list(range(30, 44))
    assert buffers[0] is buffers[2]
    assert buffers[1] is buffers[3]
    assert renderer.render([], SIZE).ids.shape == (0, 60, 80)


def test_backgrounds_leave_no_fringe() -> None:
    scene = Scene()
    scene.add_mesh([[-2, -2, 0], [2.3, -1, 0], [0.4, 2, 0]], [[0, 1, 2]], color=(255, 0, 0))
    renderer = Renderer(scene, validate=True)
    clear = renderer.render(FRONT, SIZE, "color", background="transparent").color[0].astype(float)
    alpha = clear[..., 3:] / 255
    edge = (alpha[..., 0] > 0.1) & (alpha[..., 0] < 0.9)
    assert edge.sum() > 20
    assert np.abs(clear[edge][:, :3] - clear[30, 40, :3]).max() <= 6

    images = np.random.default_rng(0).integers(0, 256, (2, 60, 80, 3), np.uint8)
    for background in ((0, 200, 50), images[0], images, images / 255):
        color = renderer.render([FRONT, FRONT], SIZE, "color", background=background).color
        behind = np.asarray(background) * (255 if np.asarray(background).dtype == float else 1)
        blended = light_of(clear[..., :3]) * alpha + light_of(behind) * (1 - alpha)
        assert np.abs(light_of(color[..., :3]) - blended).max() <= 0.015
        assert (color[..., 3] == 255).all()


def test_the_light_stays_when_the_camera_rolls() -> None:
    scene = vkpick.load(ASSETS / "astronaut.glb")
    front = scene.overview((61, 61))
    K, R, t = front.to_opencv((61, 61))
    roll = np.diag([-1, -1, 1])
    cameras = [Camera.from_opencv(K, R, t), Camera.from_opencv(K, roll @ R, roll @ t)]
    upright, rolled = Renderer(scene, validate=True).render(cameras, (61, 61), "color", background=(0, 0, 0)).color
    lit = upright[..., :3].any(-1)
    assert np.median(np.abs(upright.astype(int) - rolled[::-1, ::-1])[lit].max(-1)) <= 1


def test_amodal_masks_and_coverage_count_what_is_covered(scene: Scene, renderer: Renderer) -> None:
    behind = scene.add_instance(1, placed(z=-1))
    beside = scene.add_instance(1, placed(x=99))
    whole = renderer.amodal(FRONT, [2, behind, beside], SIZE)
    assert (whole == np.array([painted(FAR), painted(NEAR), painted()], bool)).all()

    views = [FRONT, View(FRONT, hidden=[1, 2, behind]), View(FRONT, {1: placed(x=3, z=1)})]
    shown = renderer.coverage(views, SIZE)
    assert (shown.views.tolist(), shown.ids.tolist()) == ([0, 0, 2, 2], [1, 2, 1, 2])
    assert shown.visible_pixels.tolist() == [400, 2000, 400, 2200]
    assert shown.amodal_pixels.tolist() == [400, 2400, 400, 2400]
    assert shown.visible_boxes[2].tolist() == shown.amodal_boxes[2].tolist() == [60, 20, 79, 39]

    chosen = renderer.coverage(FRONT, SIZE, [beside, behind, 2])
    assert chosen.ids.tolist() == [2, behind, beside]
    assert chosen.visible_fractions.tolist() == [2000 / 2400, 0, 0]
    assert chosen.visible_boxes.tolist() == [[10, 10, 69, 49], [-1] * 4, [-1] * 4]
    assert chosen.amodal_boxes.tolist() == [[10, 10, 69, 49], [30, 20, 49, 39], [-1] * 4]


def test_two_renderers_of_one_scene_each_see_every_change(scene: Scene, renderer: Renderer) -> None:
    other = Renderer(scene, validate=True)
    for step, first, second in [(1, renderer, other), (2, renderer, other), (3, other, renderer)]:
        scene.set_transform(1, placed(x=step, z=1))
        expected = painted(FAR, (1, 30 + 10 * step, 20, 49 + 10 * step, 39))
        first.render([], SIZE)
        assert (ids_of(second) == expected).all()
        second.render(View(FRONT, hidden=[1]), SIZE)
        assert (ids_of(first) == expected).all()
        assert (ids_of(second) == expected).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": (0, 5)}, "size"),
        ({"size": (5, 5, 5)}, "size"),
        ({"outputs": ("id",)}, "outputs must be some of"),
        ({"background": "pink"}, "background"),
        ({"background": np.zeros((80, 60, 3), np.uint8)}, "background must have the shape"),
        ({"views": View(FRONT, time=np.nan)}, "time must be finite"),
        ({"views": View(FRONT, {1: np.ones((4, 4))})}, "last row"),
    ],
)
def test_a_wrong_argument_is_named(scene: Scene, arguments: dict[str, object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        Renderer(scene).render(**{"views": FRONT, "size": SIZE, **arguments})
