"""Checks what callers pass, and gives it the types that the native half takes."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Size = tuple[int, int]
Shape = tuple[int | None, ...]

LONGEST_SIDE = 16384


def floats(values: ArrayLike, shape: Shape, name: str) -> NDArray[np.float64]:
    """Finite numbers of this shape, in which None is any length."""
    array = _shaped(values, shape, name)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return np.require(array, np.float64, ["C", "A", "E"])


def integers(values: ArrayLike, shape: Shape, name: str, dtype: type[np.integer[Any]]) -> NDArray[Any]:
    """Whole numbers of this shape that fit `dtype`."""
    array = _shaped(values, shape, name)
    if array.dtype.kind == "f" and (array != np.floor(array)).any():
        raise ValueError(f"{name} must be whole numbers")
    limits = np.iinfo(dtype)
    if array.size and not (limits.min <= array.min().item() and array.max().item() <= limits.max):
        raise ValueError(f"{name} must be from {limits.min} to {limits.max}")
    return np.require(array, dtype, ["C", "A", "E"])


def _shaped(values: ArrayLike, shape: Shape, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name} must be numbers, not {array.dtype}")
    if array.shape == (0,) and len(shape) == 2 and shape[0] is None:
        array = array.reshape(0, shape[1] or 0)
    fits = array.ndim == len(shape) and all(want in (None, have) for want, have in zip(shape, array.shape, strict=True))
    if not fits:
        wanted = ", ".join("N" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} must have the shape [{wanted}], not {list(array.shape)}")
    return array


def point(values: ArrayLike, name: str) -> tuple[float, float, float]:
    x, y, z = floats(values, (3,), name).tolist()
    return x, y, z


def transform(matrix: ArrayLike | None) -> list[list[float]]:
    """Four rows. None is the identity."""
    rows: list[list[float]] = floats(np.eye(4) if matrix is None else matrix, (4, 4), "a transform").tolist()
    # Inverting a matrix can leave a rounding error in its last row.
    if max(abs(have - want) for have, want in zip(rows[3], (0, 0, 0, 1), strict=True)) > 1e-6:
        raise ValueError("a transform's last row must be 0, 0, 0, 1: its translation goes in the last column")
    return rows


def size(sides: Sequence[int]) -> Size:
    width, height = integers(sides, (2,), "size", np.int64).tolist()
    if not (1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE):
        raise ValueError(f"size is (width, height), each from 1 to {LONGEST_SIDE}")
    return width, height


def class_id(number: int) -> int:
    if not 0 <= operator.index(number) < 2**32:
        raise ValueError(f"a class is a number from 0 to {2**32 - 1}")
    return operator.index(number)


def time(seconds: float | None) -> float | None:
    return None if seconds is None else float(floats(seconds, (), "time"))


def colors(values: ArrayLike, leading: Shape, name: str) -> NDArray[np.float64]:
    """RGB or RGBA, as integers up to 255 or floats up to 1. Returns RGBA from 0 to 1."""
    array = floats(values, (*leading, None), name)
    if np.asarray(values).dtype.kind != "f":
        array = array / 255
    if array.shape[-1] not in (3, 4) or ((array < 0) | (array > 1)).any():
        raise ValueError(f"{name} must be RGB or RGBA, as integers from 0 to 255 or floats from 0 to 1")
    return array if array.shape[-1] == 4 else np.concatenate([array, np.ones_like(array[..., :1])], -1)


def color_bytes(values: ArrayLike, leading: Shape, name: str, channels: int) -> NDArray[np.uint8]:
    """The same as bytes, with or without alpha."""
    array = np.asarray(values)
    if array.dtype == np.uint8 and array.shape[-1:] == (channels,):
        return integers(array, (*leading, channels), name, np.uint8)
    return np.rint(colors(array, leading, name)[..., :channels] * 255).astype(np.uint8, order="C")


def linear(srgb: NDArray[np.float64]) -> NDArray[np.float64]:
    """Decodes the colour of sRGB with alpha."""
    decoded = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    decoded[..., 3] = srgb[..., 3]
    return decoded
