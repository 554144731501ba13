"""Scenes: loading them, and editing them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _camera, _native
from ._camera import Camera
from ._errors import FileWarning, LoadError
from ._sources import FileSource, LoadOptions, MeshSource, Source

PathLike = str | os.PathLike[str]

_PICKLE_VERSION = 1


class _Origin(NamedTuple):
    source: Source
    place: int
    """Which of the source's objects, in draw order."""


class Scene:
    """Objects to draw and pick. Each has an ID, counted from 1 and never used twice.

    A refused call changes nothing. A scene can be pickled, and then holds its files.
    """

    def __init__(self) -> None:
        self._native = _native.Scene()
        self._origins: dict[int, _Origin] = {}
        self._time: tuple[float | None, str | None] = (None, None)
        self._sections: tuple[list[list[float]], bool] = ([], False)

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        transform: ArrayLike | None = None,
        name: str | None = None,
        *,
        class_id: int = 0,
        color: ArrayLike | None = None,
        vertex_colors: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        texture: ArrayLike | None = None,
    ) -> int:
        """Adds a double-sided object, and returns its ID.

        `vertices` is [V, 3]. `faces` is [F, 3] for triangles or [F, 2] for line segments; without it, the vertices are
        points. Colours and the [H, W] `texture` are sRGB, with or without alpha, as integers up to 255 or floats up
        to 1. A `color` with an alpha below 1 makes glass. `uvs` count from the texture's top left corner.
        """
        source = MeshSource.of(vertices, faces, name, color, vertex_colors, normals, uvs, texture)
        id = self._native.add_mesh(source, _arguments.transform(transform), _arguments.class_id(class_id))
        self._origins[id] = _Origin(source, 0)
        return id

    def add_instance(self, id: int, transform: ArrayLike, *, class_id: int | None = None) -> int:
        """Adds a visible copy of an object that shares its mesh, and returns the copy's ID."""
        label = None if class_id is None else _arguments.class_id(class_id)
        new = self._native.add_instance(id, _arguments.transform(transform), label)
        self._origins[new] = self._origins[id]
        return new

    def append(self, other: Scene, transform: ArrayLike | None = None, *, class_id: int | None = None) -> list[int]:
        """Adds copies of another scene's objects, and returns their IDs. They keep their classes by default."""
        label = None if class_id is None else _arguments.class_id(class_id)
        old, new = self._native.append(other._native, _arguments.transform(transform), label)
        self._origins.update(zip(new, [other._origins[id] for id in old], strict=True))
        return new

    def remove(self, id: int) -> None:
        """Takes an object out, and frees what only it used."""
        self._native.remove(id)
        del self._origins[id]

    @property
    def ids(self) -> list[int]:
        """Every object's ID, in rising order."""
        return sorted(self._origins)

    def __len__(self) -> int:
        return len(self._origins)

    def __contains__(self, id: int) -> bool:
        return id in self._origins

    def __repr__(self) -> str:
        return f"<vkpick.Scene of {len(self)} objects>"

    def name(self, id: int) -> str | None:
        """The object's own name."""
        return self._native.names(id)[0]

    def label(self, id: int) -> str:
        """What the inspector calls the object: its name, else its mesh's, an ancestor's or its file's."""
        return self._native.names(id)[1] or f"Object {id}"

    def file(self, id: int) -> Path | None:
        """The file that the object came from."""
        loaded = self._native.names(id)[2]
        source = self._origins[id].source
        return source.path_for(loaded) if loaded and isinstance(source, FileSource) else None

    def properties(self, id: int) -> dict[str, str | float | bool]:
        """What the object's file says of it, such as an IFC class and its property sets, or glTF's extras."""
        return self._native.properties(id)

    def transform(self, id: int) -> NDArray[np.float64]:
        """From the coordinates of the object's mesh to the world's."""
        return np.array(self._native.state(id)[0])

    def set_transform(self, id: int, transform: ArrayLike) -> None:
        """Replaces the object's transform, which at first includes where its file puts it."""
        self._native.set_transform(id, _arguments.transform(transform))

    def is_visible(self, id: int) -> bool:
        """Whether the object is drawn. What is not drawn is never hit."""
        return self._native.state(id)[1]

    def set_visible(self, id: int, visible: bool) -> None:
        """Shows or hides the object."""
        self._native.set_visible(id, bool(visible))

    def class_id(self, id: int) -> int:
        """The object's class, which is 0 until one is set."""
        return self._native.state(id)[2]

    def set_class_id(self, id: int, class_id: int) -> None:
        """Gives the object a class, for the `classes` output and the data set writers."""
        self._native.set_class(id, _arguments.class_id(class_id))

    def bounds(self, ids: Sequence[int] | None = None) -> NDArray[np.float64] | None:
        """The lowest and the highest corner around the visible objects, or around some. None if there are none."""
        corners = self._native.bounds(None if ids is None else list(ids))
        return None if corners is None else np.array(corners)

    @property
    def unit(self) -> float | None:
        """How many metres one unit is, if the scene was loaded from files that say."""
        return self._native.axes()[0]

    @property
    def up(self) -> tuple[float, float, float] | None:
        """Which way is up, if the scene was loaded from files that say."""
        up = self._native.axes()[1]
        return None if up is None else _arguments.point(up, "up")

    def overview(self, size: Sequence[int], up: ArrayLike | None = None) -> Camera:
        """A camera that shows everything in an image of this size. `up` is the scene's by default, or else +Y."""
        upward = _arguments.point((self.up or (0, 1, 0)) if up is None else up, "up")
        return _camera.of_native(self._native.overview(upward, _arguments.size(size)))

    @property
    def clips(self) -> list[str]:
        """The names of the animations."""
        return self._native.clips()

    def set_time(self, time: float | None, clip: str | None = None) -> None:
        """Poses the scene at a time in seconds of the clip with this name, or of the first. None is the rest pose."""
        self._native.set_time(_arguments.time(time), clip)
        self._time = (time, clip)

    def set_sections(self, planes: ArrayLike, *, cap: bool = False) -> None:
        """Cuts away each point p with n · p > d, for up to four rows of nx, ny, nz, d. `cap` fills the cuts."""
        sections = (_arguments.floats(planes, (None, 4), "planes").tolist(), bool(cap))
        self._native.set_sections(*sections)
        self._sections = sections

    def save(self, path: PathLike) -> None:
        """Writes a GLB file, whole or not at all. It has no IDs or classes."""
        _warn(self._native.save(Path(path)))

    def __getstate__(self) -> dict[str, Any]:
        numbers: dict[Source, int] = {}
        objects = []
        for id in self._native.ids().tolist():
            source, place = self._origins[id]
            objects.append((id, numbers.setdefault(source, len(numbers)), place, self._native.state(id)))
        return {
            "version": _PICKLE_VERSION,
            "sources": [source.portable() for source in numbers],
            "objects": objects,
            "last_id": self._native.last_id(),
            "axes": self._native.axes(),
            "time": self._time,
            "sections": self._sections,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise LoadError("the scene was pickled by a later vkpick: install that one")
        Scene.__init__(self)
        identity = _arguments.transform(None)
        originals = [self._native.append(source.build(), identity, None)[1] for source in state["sources"]]
        copies = []
        for id, number, place, (transform, visible, class_id) in state["objects"]:
            copies.append((originals[number][place], id, transform, visible, class_id))
            self._origins[id] = _Origin(state["sources"][number], place)
        self._native.restore(copies, state["last_id"])
        self._native.set_axes(*state["axes"])
        time, clip = state["time"]
        # The clip may have gone with the last object of its file.
        self.set_time(time, clip if clip in self.clips else None)
        planes, cap = state["sections"]
        self.set_sections(planes, cap=cap)


def load(
    *paths: PathLike,
    strict: bool = False,
    encoding: str | None = None,
    align: bool = False,
    time_limit: float | None = None,
) -> Scene:
    """Loads glTF, OBJ, STL, PLY, MD2, IFC, STEP, FBX, 3MF, LAS, LAZ, E57, PCD, XYZ or PTS files into one scene.

    A zip or a folder stands for the model in it. What is wrong but can be done without, such as a missing texture, is
    a `FileWarning`, or with `strict` a `LoadError`. `encoding` is the code page of old files' text, such as "gbk".
    `align` converts the files to the unit and the up axis of the first. `time_limit` replaces the seconds of processor
    time that reading an IFC, STEP or LAZ file may take.
    """
    if not paths:
        raise ValueError("name at least one file")
    named = [Path(path) for path in paths]
    scene = Scene()
    options = LoadOptions(strict, encoding, align, time_limit)
    scene._native = _native.Scene.load(named, options)
    source = FileSource.of(named, options, scene._native)
    scene._origins = {id: _Origin(source, place) for place, id in enumerate(scene._native.ids().tolist())}
    _warn(scene._native.warnings())
    return scene


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, FileWarning, stacklevel=3)
