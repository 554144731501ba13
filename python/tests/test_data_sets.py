"""The writers and the examples, against a ray caster that shares no code with vkpick."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from support import EXAMPLES, FRONT, SIZE, placed, python

import vkpick
from vkpick import Camera, Renderer, Scene, View

sys.path.insert(0, str(EXAMPLES))
import back_project
import table

SCENE_COUNT = 3
PINHOLE = Camera.from_opencv([[40, 0, 39.5], [0, 40, 29.5], [0, 0, 1]], np.diag([1, -1, -1]), (0, 0, 5))
"""It shows the near square at the same pixels as `FRONT`."""


@pytest.fixture(scope="module")
def data_set(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("table")
    python(EXAMPLES / "table.py", folder, SCENE_COUNT)
    return folder


def convex_depths(triangles: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """Where rays from the origin enter a convex solid, as multiples of their directions."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals *= np.sign(np.sum(normals * (triangles[:, 0] - triangles.mean((0, 1))), 1))[:, None]
    approach = rays @ normals.T
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = np.sum(normals * triangles[:, 0], 1) / approach
    enter = np.where(approach < 0, crossing, 0).max(-1)
    leave = np.where(approach > 0, crossing, np.inf).min(-1)
    return np.where(enter < leave, enter, np.inf)


def test_the_table_example_agrees_with_its_poses(data_set: Path) -> None:
    folder = data_set / "bop/000001"
    cameras, poses, infos = (
        json.loads((folder / f"scene_{name}.json").read_text()) for name in ("camera", "gt", "gt_info")
    )
    coco = COCO(data_set / "coco/annotations.json")
    scene, _ = table.arrange(1)
    sampled = np.s_[::3, ::3]
    y, x = np.indices(table.SIZE[::-1])

    for view in range(3):
        camera = cameras[str(view)]
        rays = np.stack([x, y, np.ones_like(x)], -1)[sampled] @ np.linalg.inv(np.reshape(camera["cam_K"], (3, 3))).T
        alone = []
        for id, pose in zip(scene.ids[1:], poses[str(view)], strict=True):
            vertices, faces = table.SHAPES[pose["obj_id"]]
            model = vertices * np.linalg.norm(scene.transform(id)[:3, :3], axis=0) * 1000
            in_camera = model @ np.reshape(pose["cam_R_m2c"], (3, 3)).T + pose["cam_t_m2c"]
            alone.append(convex_depths(in_camera[faces], rays))
        nearest = np.min(alone, 0)

        depth = np.array(Image.open(folder / f"depth/{view:06}.png"))[sampled] * camera["depth_scale"]
        assert np.percentile(np.abs(depth - nearest)[np.isfinite(nearest)], 99) < 0.2
        annotations = {one["object_id"]: one for one in coco.imgToAnns[3 + view]}
        assert len(annotations) >= 6
        for number, (depths, info) in enumerate(zip(alone, infos[str(view)], strict=True)):
            whole, visible = (
                np.array(Image.open(folder / f"{kind}/{view:06}_{number:06}.png")) == 255
                for kind in ("mask", "mask_visib")
            )
            assert (whole[sampled] != np.isfinite(depths)).sum() <= 2
            assert (visible[sampled] != np.isfinite(depths) & (depths == nearest)).sum() <= 2
            assert (info["px_count_valid"], info["px_count_visib"]) == (whole.sum(), visible.sum())
            if visible.any():
                annotation = annotations[number + 2]
                encoded = coco_mask.encode(np.asfortranarray(visible, np.uint8))
                assert annotation["segmentation"]["counts"] == encoded["counts"].decode()
                assert annotation["bbox"] == info["bbox_visib"] == coco_mask.toBbox(encoded).tolist()
                assert annotation["visible_fraction"] == visible.sum() / whole.sum()
                assert annotation["category_id"] == poses[str(view)][number]["obj_id"]


def test_bop_counts_what_is_beside_the_image(renderer: Renderer, tmp_path: Path) -> None:
    with vkpick.BopWriter(tmp_path) as bop:
        bop.add(renderer, View(PINHOLE, {1: placed(x=-4, z=1)}, hidden=[2]), SIZE)
    [info] = json.loads((tmp_path / "scene_gt_info.json").read_text())["0"]
    assert (info["bbox_obj"], info["bbox_visib"]) == ([-10, 20, 20, 20], [0, 20, 10, 20])
    assert (info["px_count_all"], info["px_count_valid"], info["visib_fract"]) == (400, 200, 0.5)
    [pose] = json.loads((tmp_path / "scene_gt.json").read_text())["0"]
    assert np.allclose(pose["cam_t_m2c"], [-4000, 0, 4000])


def test_writers_refuse_what_they_cannot_hold_and_never_replace_a_data_set(renderer: Renderer, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="depth_scale"):
        vkpick.BopWriter(tmp_path, depth_scale=0.01).add(renderer, PINHOLE, SIZE)
    with pytest.raises(ValueError, match="mirrored"):
        vkpick.BopWriter(tmp_path).add(renderer, View(PINHOLE, {1: np.diag([-1, 1, 1, 1])}), SIZE)
    with pytest.raises(ValueError, match=r"\[9\]"), vkpick.CocoWriter(tmp_path, {7: "near"}) as coco:
        coco.add(renderer, FRONT, SIZE)
    assert not list(tmp_path.iterdir())
    vkpick.CocoWriter(tmp_path, {}).close()
    with pytest.raises(FileExistsError):
        vkpick.CocoWriter(tmp_path, {})


def test_a_mask_that_fills_the_image_reads_back(scene: Scene, renderer: Renderer, tmp_path: Path) -> None:
    scene.set_transform(1, placed(z=1) @ np.diag([9, 9, 1, 1]))
    with vkpick.CocoWriter(tmp_path, {7: 'né"ar'}) as writer:
        writer.add(renderer, FRONT, SIZE)
    coco = COCO(tmp_path / "annotations.json")
    assert coco.annToMask(coco.anns[1]).all()
    assert coco.cats[7]["name"] == 'né"ar'


def test_a_mask_is_carried_onto_the_faces_under_it() -> None:
    vertices, faces = back_project.hill(30)
    is_painted = vertices[:, 0] > 0.3
    found = back_project.find_red_faces(vertices, faces, np.where(is_painted[:, None], (220, 40, 40), (170, 170, 170)))
    assert found[is_painted[faces].all(1)].mean() > 0.95
    assert not found[~is_painted[faces].any(1)].any()


def contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_two_ray_workers_resume_and_give_one_processs_files(data_set: Path, tmp_path: Path) -> None:
    # As an interruption leaves it: one scene is finished, one is begun, and one is not.
    shutil.copytree(data_set / "bop/000000", tmp_path / "000000")
    (tmp_path / "000001.unfinished").mkdir()
    (tmp_path / "000001.unfinished/scene_gt.json").write_text("{")
    environment = {"RAY_ADDRESS": "local", "RAY_OVERRIDE_RESOURCES": '{"CPU": 2}', "RAY_USAGE_STATS_ENABLED": "0"}
    assert "made 2 of 3" in python(EXAMPLES / "cluster.py", tmp_path, SCENE_COUNT, **environment)
    assert contents(tmp_path) == contents(data_set / "bop")
