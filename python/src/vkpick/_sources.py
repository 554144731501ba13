"""What objects were made from. A scene pickles as its sources, so that it comes back exactly."""

from __future__ import annotations

import os
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native
from ._errors import LoadError

_COPIES = "vkpick-unpickled-"


@dataclass(frozen=True, eq=False)
class MeshSource:
    """The arrays of `Scene.add_mesh`. An attribute that was not given has no rows."""

    vertices: NDArray[np.float64]
    elements: NDArray[np.uint32]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    colors: NDArray[np.uint16]
    color: list[float]
    texture: NDArray[np.uint8] | None
    name: str | None

    @staticmethod
    def of(
        vertices: ArrayLike,
        faces: ArrayLike | None,
        name: str | None,
        color: ArrayLike | None,
        vertex_colors: ArrayLike | None,
        normals: ArrayLike | None,
        uvs: ArrayLike | None,
        texture: ArrayLike | None,
    ) -> MeshSource:
        """Copies the caller's arrays, which may change later."""
        points = _arguments.floats(vertices, (None, 3), "vertices").copy()
        count = len(points)
        if faces is None:
            faces = np.arange(count)[:, None]
        elements = _arguments.integers(faces, (None, None), "faces", np.uint32).copy()
        if elements.size == 0 or elements.shape[1] > 3:
            raise ValueError("faces must have a row for each triangle, line segment or point, with 3, 2 or 1 indices")
        if elements.max() >= count:
            raise ValueError(f"faces name vertex {elements.max()}, but there are only {count}, counted from 0")
        if texture is not None and uvs is None:
            raise ValueError("a texture needs uvs")

        def attribute(values: ArrayLike | None, columns: int, name: str) -> NDArray[np.float32]:
            rows = np.empty((0, columns)) if values is None else _arguments.floats(values, (count, columns), name)
            return rows.astype(np.float32)

        colors = np.empty((0, 4))
        if vertex_colors is not None:
            colors = _arguments.linear(_arguments.colors(vertex_colors, (count,), "vertex_colors"))
        if color is None:
            color = (206, 206, 206) if vertex_colors is None and texture is None else (255, 255, 255)
        return MeshSource(
            vertices=points,
            elements=elements,
            normals=attribute(normals, 3, "normals"),
            uvs=attribute(uvs, 2, "uvs"),
            colors=np.rint(colors * 65535).astype(np.uint16, order="C"),
            color=_arguments.linear(_arguments.colors(color, (), "color")).tolist(),
            texture=None if texture is None else _arguments.color_bytes(texture, (None, None), "texture", 4).copy(),
            name=name,
        )

    def build(self) -> _native.Scene:
        scene = _native.Scene()
        scene.add_mesh(self, _arguments.transform(None), 0)
        return scene

    def portable(self) -> MeshSource:
        return self


def own_command() -> list[str]:
    """How to start the `vkpick` command. An interpreter that is built into another program may not know."""
    return [sys.executable, "-m", "vkpick"] if sys.executable else []


@dataclass(frozen=True)
class LoadOptions:
    """The arguments of `load`."""

    strict: bool
    encoding: str | None
    align: bool
    time_limit: float | None

    @property
    def helper(self) -> list[str]:
        return own_command()


@dataclass(frozen=True, eq=False)
class FileSource:
    """The files of one call to `load`."""

    paths: list[Path]
    """The models, as the caller named them."""
    places: list[Path]
    """The same, from the root of the file system."""
    options: LoadOptions
    warning_count: int
    stamps: dict[Path, tuple[int, int]]
    """The size and time of each file that loading read, to tell whether it has changed."""
    contents: dict[Path, bytes] = field(default_factory=dict)
    """Those files themselves, in a pickle and after one."""

    @staticmethod
    def of(paths: list[Path], options: LoadOptions, loaded: _native.Scene) -> FileSource:
        inputs = [_place(path) for path in loaded.inputs() if path.is_file()]
        stamps = {path: _stamp(path) for path in inputs}
        return FileSource(paths, [_place(path) for path in paths], options, len(loaded.warnings()), stamps)

    def portable(self) -> FileSource:
        """This source with its files inside, so that another machine can build it."""
        if self.contents:
            return self
        for path, stamp in self.stamps.items():
            if not path.is_file() or _stamp(path) != stamp:
                raise LoadError(f"the scene cannot be pickled, since {path} has changed or gone since it was loaded")
        return replace(self, contents={path: path.read_bytes() for path in self.stamps})

    def build(self) -> _native.Scene:
        with tempfile.TemporaryDirectory(prefix=_COPIES) as folder:

            def copy_of(place: Path) -> Path:
                return folder / _without_root(place)

            for place, contents in self.contents.items():
                copy_of(place).parent.mkdir(parents=True, exist_ok=True)
                copy_of(place).write_bytes(contents)
            scene = _native.Scene.load([copy_of(place) for place in self.places], self.options)
        if len(scene.warnings()) > self.warning_count:
            found = "; ".join(scene.warnings())
            raise LoadError(f"a pickle cannot hold side files that are reached by links or absolute paths: {found}")
        return scene

    def path_for(self, loaded: Path) -> Path:
        """The caller's name for a model. After a pickle, it was loaded from a copy below a temporary folder."""
        copies = [number for number, part in enumerate(loaded.parts) if part.startswith(_COPIES)]
        if not (self.contents and copies):
            return loaded
        below = Path(*loaded.parts[copies[0] + 1 :])
        # What the caller named may be a folder with the model in it.
        for path, place in zip(self.paths, self.places, strict=True):
            if below.is_relative_to(_without_root(place)):
                return path / below.relative_to(_without_root(place))
        return loaded


Source = MeshSource | FileSource


def _place(path: Path) -> Path:
    """Side files are found beside a model's name, even if that is a link, so only its folder is resolved."""
    return path.absolute().parent.resolve() / path.name


def _without_root(place: Path) -> Path:
    return Path(*place.parts[1:])


def _stamp(path: Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns
