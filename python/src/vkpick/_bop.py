"""Writes a scene of a data set in BOP's format for pose estimation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _camera, _files
from ._arguments import Size
from ._camera import Camera, View, Views
from ._light import Background
from ._renderer import Renderer
from ._scene import PathLike

_TABLES = ("scene_camera.json", "scene_gt.json", "scene_gt_info.json")


class BopWriter:
    """Writes `rgb`, `depth`, `mask` and `mask_visib`, and on `close` or at the end of a `with` block, the three tables.

    Each object that is not hidden and has a class other than 0 is annotated, with its class as `obj_id`.
    """

    def __init__(self, folder: PathLike, *, unit_mm: float = 1000, depth_scale: float = 0.1) -> None:
        """`folder` is the scene's own, such as `train/000000`.

        `unit_mm` is how many millimetres the scene's unit has. `depth_scale` is how many a step of depth has.
        """
        if not (0 < unit_mm < np.inf and 0 < depth_scale < np.inf):
            raise ValueError("unit_mm and depth_scale must be finite and above 0")
        self._folder = Path(folder)
        _files.refuse_existing(*(self._folder / name for name in _TABLES))
        self._unit_mm = float(unit_mm)
        self._depth_scale = float(depth_scale)
        self._cameras: list[dict[str, Any]] = []
        self._poses: list[list[dict[str, Any]]] = []
        self._counts: list[list[dict[str, Any]]] = []

    def add(
        self, renderer: Renderer, views: Views, size: Sequence[int], *, background: Background = "gradient"
    ) -> None:
        """Renders views of the renderer's scene as it is now, and adds them."""
        sides = _arguments.size(size)
        listed = [_camera.as_view(view) for view in _camera.listed(views)]
        masks = renderer.render(listed, sides, ("color", "ids", "depth"), background=background)
        scene = renderer.scene
        labelled = [id for id in scene.ids if scene.class_id(id) and scene.is_visible(id)]
        for view, color, shown, depth in zip(listed, masks.color, masks.ids, masks.depth, strict=True):
            ids = [id for id in labelled if id not in view.hidden]
            K, R, t = view.camera.to_opencv(sides)
            camera = {
                "cam_K": K.ravel().tolist(),
                "depth_scale": self._depth_scale,
                "cam_R_w2c": R.ravel().tolist(),
                "cam_t_w2c": (t * self._unit_mm).tolist(),
            }
            transforms = [np.asarray(view.poses.get(id, scene.transform(id)), np.float64) for id in ids]
            poses = [
                {
                    "cam_R_m2c": (R @ _rotation(transform, id)).ravel().tolist(),
                    "cam_t_m2c": ((R @ transform[:3, 3] + t) * self._unit_mm).tolist(),
                    "obj_id": scene.class_id(id),
                }
                for id, transform in zip(ids, transforms, strict=True)
            ]
            stored_depth = self._stored(depth)
            counts = _counts(renderer, view, sides, ids)

            name = f"{len(self._cameras):06}"
            _files.write_png(self._folder / "rgb" / f"{name}.png", color[..., :3])
            _files.write_png(self._folder / "depth" / f"{name}.png", stored_depth)
            for number, (id, whole) in enumerate(zip(ids, renderer.amodal(view, ids, sides), strict=True)):
                for kind, mask in (("mask", whole), ("mask_visib", shown == id)):
                    _files.write_png(self._folder / kind / f"{name}_{number:06}.png", mask.astype(np.uint8) * 255)
            self._cameras.append(camera)
            self._poses.append(poses)
            self._counts.append(counts)

    def _stored(self, depth: NDArray[np.float32]) -> NDArray[np.uint16]:
        is_hit = np.isfinite(depth)
        steps = np.rint(np.where(is_hit, depth, 0).astype(np.float64) * (self._unit_mm / self._depth_scale))
        unfit = is_hit & ((steps < 1) | (steps > 65535))
        if unfit.any():
            raise ValueError(
                f"a depth of {depth[unfit].max() * self._unit_mm:g} mm does not fit 16 bits "
                f"in steps of {self._depth_scale:g} mm: choose another depth_scale"
            )
        return steps.astype(np.uint16)

    def close(self) -> None:
        """Writes the three tables, which marks the scene as finished."""
        tables: list[Sequence[object]] = [self._cameras, self._poses, self._counts]
        for name, rows in zip(_TABLES, tables, strict=True):
            _files.write_json(self._folder / name, dict(enumerate(rows)))

    def __enter__(self) -> BopWriter:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            self.close()


def _rotation(transform: NDArray[np.float64], id: int) -> NDArray[np.float64]:
    """BOP's poses are rigid, so a scale along the mesh's axes counts as part of the model."""
    axes = transform[:3, :3]
    lengths = np.linalg.norm(axes, axis=0)
    if np.linalg.det(axes) <= 0 or not np.allclose((axes / lengths).T @ (axes / lengths), np.eye(3), atol=1e-4):
        raise ValueError(f"object {id} is sheared, mirrored or flattened, so it has no pose in BOP")
    rotation: NDArray[np.float64] = axes / lengths
    return rotation


def _counts(renderer: Renderer, view: View, size: Size, ids: list[int]) -> list[dict[str, Any]]:
    """The rows of `scene_gt_info.json`."""
    inside = renderer.coverage(view, size, ids)
    # BOP also counts what is beside the image, in one that reaches a whole width and height further to each side.
    K, _, _ = view.camera.to_opencv(size)
    lens = (K[0, 0], K[1, 1], K[0, 2] + size[0], K[1, 2] + size[1])
    wide = Camera(view.camera.eye, view.camera.target, view.camera.up, intrinsics=lens)
    whole = renderer.coverage(replace(view, camera=wide), (3 * size[0], 3 * size[1]), ids)

    rows = []
    for row, visible in enumerate(inside.visible_pixels.tolist()):
        # A pixel's centre on an edge may round to the other side in the larger image.
        total = max(int(whole.amodal_pixels[row]), int(inside.amodal_pixels[row]))
        rows.append(
            {
                "bbox_obj": _box(whole.amodal_boxes[row] - (*size, *size)) if visible else [-1] * 4,
                "bbox_visib": _box(inside.visible_boxes[row]) if visible else [-1] * 4,
                "px_count_all": total,
                "px_count_valid": int(inside.amodal_pixels[row]),
                "px_count_visib": visible,
                "visib_fract": visible / max(total, 1),
            }
        )
    return rows


def _box(corners: NDArray[np.int64]) -> list[int]:
    left, top, right, bottom = corners.tolist()
    return [left, top, right - left + 1, bottom - top + 1]
