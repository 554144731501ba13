"""What lights a picture, and what is behind it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native

Background = Literal["gradient", "transparent", "environment"] | ArrayLike


class Environment:
    """An equirectangular image of the light around a scene. Making one takes a moment, so use it many times."""

    def __init__(self, source: str | os.PathLike[str] | ArrayLike) -> None:
        """`source` is "daylight", "overcast" or "sunset", an .hdr or .exr file, or an [H, W, 3] array of linear RGB."""
        self._source: Path | NDArray[np.float32]
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            self._native = _native.Environment.load(path)
            self._source = path.absolute() if path.suffix else path
        else:
            self._source = _arguments.floats(source, (None, None, 3), "an environment").astype(np.float32)
            self._native = _native.Environment.of_image(self._source)

    def __reduce__(self) -> tuple[Any, ...]:
        return Environment, (self._source,)


@dataclass(frozen=True, eq=False)
class Light:
    """An environment and one key light from far away. Neither casts shadows."""

    environment: Environment | None = None
    """By default, a studio that follows the camera."""
    environment_turn: float = 0
    """In degrees about the up axis."""
    environment_strength: float = 1
    key_direction: ArrayLike | None = None
    """From the scene toward the key light. By default it is above the camera's left shoulder."""
    key_color: ArrayLike | None = None
    """sRGB, as integers up to 255 or floats up to 1."""
    key_strength: float | None = None
    """By default 0.8; but 0 with an environment, unless the key has a direction or a colour."""
    exposure: float = 0
    """In stops: each doubles all light."""


def native_light(light: Light) -> _native.Light:
    if not isinstance(light, Light):
        raise TypeError(f"light must be a Light, not {type(light).__name__}")
    if not isinstance(light.environment, Environment | None):
        raise TypeError(f"an environment must be an Environment, not {type(light.environment).__name__}")
    direction, color = light.key_direction, light.key_color
    is_keyless = light.environment is not None and direction is None and color is None
    return {
        "environment": None if light.environment is None else light.environment._native,
        "environment_turn": light.environment_turn,
        "environment_strength": light.environment_strength,
        "key_direction": None if direction is None else _arguments.point(direction, "key_direction"),
        "key_color": None if color is None else _arguments.color_bytes(color, (), "key_color", 3).tolist(),
        "key_strength": 0 if is_keyless and light.key_strength is None else light.key_strength,
        "exposure": light.exposure,
    }


def plain_background(background: Background) -> str | list[int]:
    """A name or a colour."""
    if not isinstance(background, str):
        color: list[int] = _arguments.color_bytes(background, (), "background", 3).tolist()
        return color
    if background not in ("gradient", "transparent", "environment"):
        choices = '"gradient", "transparent", "environment", a colour or an image'
        raise ValueError(f"background is {choices}, not {background!r}")
    return background
