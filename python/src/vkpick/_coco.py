"""Writes a data set in COCO's format for instance segmentation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _camera, _files
from ._camera import Views
from ._light import Background
from ._renderer import Renderer
from ._scene import PathLike


class CocoWriter:
    """Writes `images/000000.png` and so on, and on `close` or at the end of a `with` block, `annotations.json`.

    Each object that shows and has a class other than 0 gets an annotation, whose mask is run-length encoded.
    Beyond COCO's keys, that has `object_id`, `amodal_area`, `amodal_bbox` and `visible_fraction`.
    """

    def __init__(self, folder: PathLike, categories: Mapping[int, str]) -> None:
        """`categories` names each class."""
        self._folder = Path(folder)
        _files.refuse_existing(self._folder / "annotations.json")
        self._categories = {_arguments.class_id(id): str(name) for id, name in categories.items()}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def add(
        self, renderer: Renderer, views: Views, size: Sequence[int], *, background: Background = "gradient"
    ) -> None:
        """Renders views of the renderer's scene as it is now, and adds them."""
        width, height = _arguments.size(size)
        listed = _camera.listed(views)
        coverage = renderer.coverage(listed, size)
        classes = [renderer.scene.class_id(id) for id in coverage.ids.tolist()]
        if unnamed := set(classes) - self._categories.keys() - {0}:
            raise ValueError(f"categories has no name for the classes {sorted(unnamed)}")

        masks = renderer.render(listed, size, ("color", "ids"), background=background)
        is_transparent = isinstance(background, str) and background == "transparent"
        first_image = len(self._images)
        for picture in masks.color:
            name = f"images/{len(self._images):06}.png"
            _files.write_png(self._folder / name, picture if is_transparent else picture[..., :3])
            self._images.append({"id": len(self._images), "file_name": name, "width": width, "height": height})

        fractions = coverage.visible_fractions
        for row in np.flatnonzero(classes):
            view, id = int(coverage.views[row]), int(coverage.ids[row])
            annotation = {
                "id": len(self._annotations) + 1,
                "image_id": first_image + view,
                "category_id": classes[row],
                "iscrowd": 0,
                "segmentation": {"size": [height, width], "counts": _encode(masks.ids[view] == id)},
                "area": int(coverage.visible_pixels[row]),
                "bbox": _corner_and_size(coverage.visible_boxes[row]),
                "object_id": id,
                "amodal_area": int(coverage.amodal_pixels[row]),
                "amodal_bbox": _corner_and_size(coverage.amodal_boxes[row]),
                "visible_fraction": float(fractions[row]),
            }
            self._annotations.append(annotation)

    def close(self) -> None:
        """Writes the annotations, which marks the data set as finished."""
        contents = {
            "info": {},
            "licenses": [],
            "categories": [{"id": id, "name": name} for id, name in sorted(self._categories.items())],
            "images": self._images,
            "annotations": self._annotations,
        }
        _files.write_json(self._folder / "annotations.json", contents)

    def __enter__(self) -> CocoWriter:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            self.close()


def _corner_and_size(box: NDArray[np.int64]) -> list[int]:
    left, top, right, bottom = box.tolist()
    return [left, top, right - left + 1, bottom - top + 1]


def _encode(mask: NDArray[np.bool_]) -> str:
    """COCO's compressed RLE: the lengths of the runs down the columns, the first of zeros, as text."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    runs = np.diff(changes, prepend=0, append=mask.size)
    # From the fourth on, a run is stored as its difference from the one two before it.
    stored = np.concatenate([runs[:3], runs[3:] - runs[1:-2]])
    return "".join(map(_letters, stored.tolist()))


def _letters(number: int) -> str:
    """Five bits a letter, counted from "0", the lowest first. A sixth says that more follow. The last has the sign."""
    letters = ""
    while not -16 <= number < 16:
        letters += chr(ord("0") + 32 + number % 32)
        number //= 32
    return letters + chr(ord("0") + number % 32)
