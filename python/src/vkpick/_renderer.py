"""Draws masks, and answers picks."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _camera, _light, _native, _results
from ._arguments import Size
from ._camera import Camera, View, Views
from ._light import Background, Light
from ._results import Coverage, Hits, Masks
from ._scene import Scene

Snap = Literal["vertex", "edge"]


class Renderer:
    """Draws a scene, and follows its changes. It opens its device at the first call that needs one.

    Calls release the GIL. Those on one scene take turns.
    """

    def __init__(
        self,
        scene: Scene,
        device: int | str | None = None,
        *,
        up: ArrayLike | None = None,
        validate: bool = False,
        point_size: int = 3,
    ) -> None:
        """`device` is a number or part of a name from `devices()`; by default, the fastest kind.

        `up` is where the sky is, for the light: the scene's by default, or else +Y.
        With `validate`, calls fail on any error of Vulkan's validation layer.
        Points are drawn and picked `point_size` pixels wide, from 1 to 9.
        """
        sky = np.array(_arguments.point((scene.up or (0, 1, 0)) if up is None else up, "up"))
        if not sky.any():
            raise ValueError("up must not be zero")
        self._scene = scene
        chosen = None if device is None else str(device)
        pixels = _arguments.integers(point_size, (), "point_size", np.uint32).item()
        self._native = _native.Renderer(scene._native, chosen, validate, (sky / np.linalg.norm(sky)).tolist(), pixels)

    @property
    def scene(self) -> Scene:
        """What it draws."""
        return self._scene

    @property
    def device(self) -> str:
        """The name of its device, which this opens."""
        return self._native.device()

    def __reduce__(self) -> str:
        raise TypeError("a Renderer cannot be pickled: send its scene, and make a renderer in each process")

    def render(
        self,
        views: Views,
        size: Sequence[int],
        outputs: str | Sequence[str] = ("ids", "depth"),
        *,
        background: Background = "gradient",
        light: Light | None = None,
        samples: int = 1,
        edges: bool = False,
        color_by: str | None = None,
        out: Masks | None = None,
    ) -> Masks:
        """Draws cameras or views. `outputs` names attributes of `Masks`.

        The next five change only `color`. `background` is "gradient", "transparent", "environment", an RGB colour,
        an [H, W, 3] image or one for each view. Each pixel averages `samples`, up to 256. `edges` draws lines where
        objects meet or crease. `color_by` is "object", "material", "height" or a property's name; see `legend`.

        `out` is an earlier result of the same shape, whose arrays are then used again. That is faster.
        """
        sides = _arguments.size(size)
        native_views = [_camera.native_view(view) for view in _camera.listed(views)]
        style: _native.Style = {
            "backdrop": _backdrop(background, len(native_views), sides),
            "light": _light.native_light(Light() if light is None else light),
            "samples": _arguments.integers(samples, (), "samples", np.uint32).item(),
            "edges": bool(edges),
            "color_by": color_by,
        }
        masks = _results.masks_for(_results.output_names(outputs), len(native_views), sides, out)
        self._native.render(native_views, sides, vars(masks), style, False)
        return masks

    def legend(self, color_by: str) -> list[tuple[str, tuple[int, int, int]]]:
        """Labels and their colours before shading: up to 1,000 classes, or five rising numbers along a ramp."""
        return self._native.legend(color_by)

    def stream(
        self,
        views: Iterable[Camera | View],
        size: Sequence[int],
        outputs: str | Sequence[str] = ("ids", "depth"),
        *,
        background: Background = "gradient",
        light: Light | None = None,
        samples: int = 1,
        edges: bool = False,
        color_by: str | None = None,
        batch: int = 64,
    ) -> Iterator[Masks]:
        """Yields `render`'s result for each `batch` views, and draws the next ones while your loop works on these.

        The arrays are used again, so copy what you keep. Change the scene through views only: an edit in the loop
        would come too late for the batch that is being drawn.
        """
        if batch < 1:
            raise ValueError("batch must be at least 1")
        remaining = iter(views)
        render = functools.partial(
            self.render, background=background, light=light, samples=samples, edges=edges, color_by=color_by
        )
        with ThreadPoolExecutor(1, "vkpick") as worker:
            ready = spare = None
            while some := list(itertools.islice(remaining, batch)):
                out = spare if len(some) == batch else None
                drawing = worker.submit(render, some, size, outputs, out=out)
                if ready is not None:
                    yield ready
                spare = ready
                ready = drawing.result()
            if ready is not None:
                yield ready

    def amodal(self, camera: Camera | View, ids: Iterable[int], size: Sequence[int]) -> NDArray[np.bool_]:
        """For each object, an [H, W] mask of it as if it were alone."""
        sides = _arguments.size(size)
        objects = list(ids)
        covered = np.empty((len(objects), sides[1], sides[0]), np.bool_)
        self._native.render([_camera.native_view(camera, objects)], sides, {"covered": covered}, None, False)
        return covered

    def coverage(self, views: Views, size: Sequence[int], ids: Iterable[int] | None = None) -> Coverage:
        """Counts and boxes each object's pixels on the GPU, so no image is copied.

        By default it lists the objects that show in each view. Give `ids` to list those, even where none of them shows.
        """
        sides = _arguments.size(size)
        listed = _camera.listed(views)
        seen = self._count([_camera.native_view(view) for view in listed], sides)
        if ids is None:
            row_views, row_ids = seen[:, 0], seen[:, 1]
            visible = seen[:, 2:]
        else:
            wanted = np.unique(np.array(list(ids), np.int64))
            row_views = np.repeat(np.arange(len(listed)), len(wanted))
            row_ids = np.tile(wanted, len(listed))
            seen = seen[np.isin(seen[:, 1], wanted)]
            rows = seen[:, 0] * len(wanted) + np.searchsorted(wanted, seen[:, 1])
            visible = _counts(len(row_ids), rows, seen)

        ids_by_view = np.split(row_ids, np.searchsorted(row_views, np.arange(1, len(listed))))
        each_alone = [_camera.native_view(view, own.tolist()) for view, own in zip(listed, ids_by_view, strict=False)]
        alone = self._count(each_alone, sides)
        amodal = _counts(len(row_ids), alone[:, 0], alone)
        return Coverage(row_views, row_ids, visible[:, 0], visible[:, 1:], amodal[:, 0], amodal[:, 1:])

    def _count(self, views: list[_native.View], size: Size) -> NDArray[np.int64]:
        """Rows of a view's index, an ID, a count of pixels and a box."""
        return self._native.render(views, size, {}, None, True).reshape(-1, 7)

    def pick(
        self,
        camera: Camera,
        pixels: ArrayLike,
        size: Sequence[int],
        *,
        snap: Snap | Sequence[Snap] = (),
        within: float = 10,
        method: str = "ssbo",
    ) -> Hits:
        """What is at [P, 2] pixels. The method "ray" needs no GPU.

        `snap` moves each hit to the closest visible vertex or edge `within` so many pixels. Of two kinds, the first in
        reach wins.
        """
        places = _arguments.integers(pixels, (None, 2), "pixels", np.int32)
        kinds = [snap] if isinstance(snap, str) else list(snap)
        hits = _results.misses(len(places))
        self._native.pick((camera, _arguments.size(size)), places, method, (kinds, within), hits)
        return hits

    def cast(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        """What [P, 3] world rays hit first. It runs on all cores and needs no GPU. Directions may have any length."""
        starts = _arguments.floats(origins, (None, 3), "origins")
        hits = _results.misses(len(starts))
        self._native.cast(starts, _arguments.floats(directions, (len(starts), 3), "directions"), hits)
        return hits

    def select(
        self,
        camera: Camera,
        size: Sequence[int],
        *,
        rect: ArrayLike | None = None,
        circle: ArrayLike | None = None,
        lasso: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        through: bool = False,
        enclosed: bool = False,
        elements: bool = False,
        method: str = "ssbo",
    ) -> NDArray[np.uint32]:
        """The IDs of the objects that show in a region. With `elements`, rows of an ID, a primitive and an element.

        The region is one of `rect` (x0, y0, x1, y1, corners included), `circle` (x, y, radius), `lasso` ([N, 2]) and
        `mask` ([H, W]). `through` includes what is hidden, and `enclosed` takes only what is wholly inside.
        """
        sides = _arguments.size(size)
        region: dict[str, Any] = {}
        if rect is not None:
            region["rect"] = _arguments.integers(rect, (4,), "rect", np.int32).tolist()
        if circle is not None:
            region["circle"] = _arguments.floats(circle, (3,), "circle").tolist()
        if lasso is not None:
            region["lasso"] = _arguments.floats(lasso, (None, 2), "lasso").tolist()
        if mask is not None:
            region["mask"] = np.ascontiguousarray(np.asarray(mask) != 0)
            if region["mask"].shape != sides[::-1]:
                raise ValueError(f"mask must have the shape {list(sides[::-1])}, not {list(region['mask'].shape)}")
        if len(region) != 1:
            raise ValueError("give exactly one of rect, circle, lasso and mask")
        found = self._native.select((camera, sides), region, method, (through, enclosed), elements)
        return found.reshape(-1, 3) if elements else found


def _backdrop(background: Background, count: int, size: Size) -> _native.Backdrop:
    dimensions = np.ndim(background)
    if dimensions <= 1:
        return _light.plain_background(background)
    image = (size[1], size[0])
    return _arguments.color_bytes(background, (count, *image) if dimensions == 4 else image, "background", 3)


def _counts(length: int, rows: NDArray[np.int64], found: NDArray[np.int64]) -> NDArray[np.int64]:
    """Rows of a count of pixels and a box. Those at `rows` come from `found`, and the others have no pixels."""
    table = np.tile(np.array([0, -1, -1, -1, -1], np.int64), (length, 1))
    table[rows] = found[:, 2:]
    return table
