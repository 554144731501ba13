"""What a renderer returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Size

NO_ELEMENT = 2**32 - 1
"""Stands for an element or a vertex where there is none."""

# Each output's type, and its shape at one pixel.
_LAYOUTS: dict[str, tuple[type, tuple[int, ...]]] = {
    "color": (np.uint8, (4,)),
    "ids": (np.uint32, ()),
    "classes": (np.uint32, ()),
    "depth": (np.float32, ()),
    "normals": (np.float32, (3,)),
    "positions": (np.float32, (3,)),
    "elements": (np.uint32, ()),
    "barycentrics": (np.float32, (3,)),
    "uvs": (np.float32, (2,)),
}


class Masks:
    """The outputs that were asked for, each indexed [view, y, x]. Only `color` is smoothed or blended."""

    color: NDArray[np.uint8]
    """sRGB, and an alpha by which the colour is not multiplied."""
    ids: NDArray[np.uint32]
    """The object, or 0."""
    classes: NDArray[np.uint32]
    """The object's class, or 0."""
    depth: NDArray[np.float32]
    """The distance along the view axis, or inf."""
    normals: NDArray[np.float32]
    """The triangle's normal in the world, turned toward the eye, or zeros."""
    positions: NDArray[np.float32]
    """The point in the world, or zeros."""
    elements: NDArray[np.uint32]
    """The number of the triangle, line segment or point in its primitive, or `NO_ELEMENT`."""
    barycentrics: NDArray[np.float32]
    """The weights of the triangle's corners, or zeros."""
    uvs: NDArray[np.float32]
    """The texture coordinates, or zeros."""

    def __init__(self, **arrays: NDArray[Any]) -> None:
        """Wraps arrays of your own, such as shared or pinned memory, for `render(out=)`."""
        vars(self).update(arrays)

    def __repr__(self) -> str:
        return f"Masks({', '.join(f'{name}={array.dtype}{list(array.shape)}' for name, array in vars(self).items())})"


def output_names(outputs: str | Sequence[str]) -> list[str]:
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    if not names or not set(names) <= _LAYOUTS.keys():
        raise ValueError(f"outputs must be some of {', '.join(_LAYOUTS)}, not {names}")
    return names


def masks_for(names: list[str], count: int, size: Size, out: Masks | None) -> Masks:
    """Arrays for `count` views: new ones, or those of `out`."""
    arrays: dict[str, NDArray[Any]] = {}
    for name in names:
        dtype, channels = _LAYOUTS[name]
        shape = (count, size[1], size[0], *channels)
        array = np.empty(shape, dtype) if out is None else vars(out).get(name)
        if not (isinstance(array, np.ndarray) and (array.shape, array.dtype) == (shape, dtype) and array.flags.carray):
            raise ValueError(f"out.{name} must be a writable, contiguous {np.dtype(dtype)} array of {list(shape)}")
        if any(np.may_share_memory(array, other) for other_name, other in arrays.items() if other_name != name):
            raise ValueError(f"out.{name} shares its memory with another output")
        arrays[name] = array
    return Masks(**arrays)


@dataclass(frozen=True, eq=False)
class Hits:
    """A row for each pixel or ray. A miss has ID 0 and a distance of inf."""

    ids: NDArray[np.uint32]
    primitives: NDArray[np.uint32]
    """Which primitive of a glTF mesh, and otherwise 0."""
    elements: NDArray[np.uint32]
    """The number of the triangle, line segment or point in its primitive, or `NO_ELEMENT`."""
    vertices: NDArray[np.uint32]
    """[P, 3]: the element's vertices, or those snapped to. `NO_ELEMENT` fills the rest."""
    positions: NDArray[np.float64]
    normals: NDArray[np.float32]
    barycentrics: NDArray[np.float32]
    uvs: NDArray[np.float32]
    distances: NDArray[np.float64]
    """From the eye, or from the ray's origin."""
    snapped: NDArray[np.bool_]


def misses(count: int) -> Hits:
    return Hits(
        ids=np.zeros(count, np.uint32),
        primitives=np.zeros(count, np.uint32),
        elements=np.full(count, NO_ELEMENT, np.uint32),
        vertices=np.full((count, 3), NO_ELEMENT, np.uint32),
        positions=np.zeros((count, 3)),
        normals=np.zeros((count, 3), np.float32),
        barycentrics=np.zeros((count, 3), np.float32),
        uvs=np.zeros((count, 2), np.float32),
        distances=np.full(count, np.inf),
        snapped=np.zeros(count, np.bool_),
    )


@dataclass(frozen=True, eq=False)
class Coverage:
    """A row for each object in each view, in order of view and then ID.

    *Amodal* means all of the object that is in the image, as if nothing were in front of it.
    A box is x0, y0, x1, y1 with its corners included, or four times -1 if there are no pixels.
    """

    views: NDArray[np.int64]
    ids: NDArray[np.int64]
    visible_pixels: NDArray[np.int64]
    visible_boxes: NDArray[np.int64]
    amodal_pixels: NDArray[np.int64]
    amodal_boxes: NDArray[np.int64]

    @property
    def visible_fractions(self) -> NDArray[np.float64]:
        """Visible pixels over amodal pixels, or 0 if there are none."""
        return self.visible_pixels / np.maximum(self.amodal_pixels, 1)
