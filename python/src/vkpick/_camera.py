"""Cameras, and views in which the scene differs."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _light, _native
from ._light import Background, Light

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Camera:
    """Where the scene is seen from. Make one with `look_at` or `from_opencv`.

    It has no clip planes: everything in front of it is drawn. Exactly one of its last three fields is set.
    """

    eye: Point
    target: Point
    up: Point
    fov: float | None = None
    """The vertical field of view, in degrees."""
    ortho: float | None = None
    """For parallel rays: how many world units the image's height shows."""
    intrinsics: tuple[float, float, float, float] | None = None
    """OpenCV's fx, fy, cx and cy."""

    def __post_init__(self) -> None:
        if [self.fov, self.ortho, self.intrinsics].count(None) != 2:
            raise ValueError("a camera has exactly one of fov, ortho and intrinsics")
        _native.check_view(self, (1, 1))

    @staticmethod
    def look_at(
        eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0), fov: float = 45, *, ortho: float | None = None
    ) -> Camera:
        """A camera with a vertical field of view in degrees. With `ortho`, it has parallel rays instead."""
        points = _arguments.point(eye, "eye"), _arguments.point(target, "target"), _arguments.point(up, "up")
        return Camera(*points, fov=float(fov)) if ortho is None else Camera(*points, ortho=float(ortho))

    @staticmethod
    def from_opencv(K: ArrayLike, R: ArrayLike, t: ArrayLike) -> Camera:
        """A camera that sees the world point p at R p + t, with pixel centres at whole numbers."""
        intrinsics = _arguments.floats(K, (3, 3), "K").tolist()
        rotation = _arguments.floats(R, (3, 3), "R").tolist()
        # OpenCV gives t as a column.
        translation = _arguments.point(np.squeeze(t), "t")
        return of_native(_native.from_opencv(intrinsics, rotation, translation))

    def to_opencv(self, size: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        """K, R and t for an image of this size."""
        K, R, t = _native.to_opencv(self, _arguments.size(size))
        if K is None:
            raise ValueError("OpenCV has no camera with parallel rays")
        return np.array(K), np.array(R), np.array(t)


def of_native(fields: _native.CameraFields) -> Camera:
    eye, target, up = (_arguments.point(fields[name], name) for name in ("eye", "target", "up"))
    match fields["intrinsics"]:
        case [fx, fy, cx, cy]:
            return Camera(eye, target, up, intrinsics=(fx, fy, cx, cy))
        case _:
            return Camera(eye, target, up, fields["fov"], fields["ortho"])


@dataclass(frozen=True, eq=False)
class View:
    """A camera, and how the scene differs in its image. The scene itself stays as it is."""

    camera: Camera
    poses: Mapping[int, ArrayLike] = field(default_factory=dict)
    """By ID: transforms that stand in for the objects' own."""
    hidden: Collection[int] = ()
    """The IDs of objects to leave out."""
    time: float | None = None
    """The time to pose animations at, in place of the scene's."""
    light: Light | None = None
    """In place of the call's."""
    background: Background | None = None
    """A name or a colour, in place of the call's."""


Views = Camera | View | Sequence[Camera | View]


def listed(views: Views) -> list[Camera | View]:
    return [views] if isinstance(views, Camera | View) else list(views)


def as_view(view: Camera | View) -> View:
    return View(view) if isinstance(view, Camera) else view


def native_view(view: Camera | View, each_alone: list[int] | None = None) -> _native.View:
    if isinstance(view, Camera):
        return view, None, [], [], each_alone, None, None
    if not isinstance(view, View):
        raise TypeError(f"a view is a Camera or a View, not {type(view).__name__}")
    poses = [(id, _arguments.transform(matrix)) for id, matrix in view.poses.items()]
    light = None if view.light is None else _light.native_light(view.light)
    background = None if view.background is None else _light.plain_background(view.background)
    return view.camera, _arguments.time(view.time), poses, list(view.hidden), each_alone, light, background
