"""Writes a data set's files, each whole or not at all."""

import io
import json
import os
import secrets
from pathlib import Path
from typing import Any

from numpy.typing import NDArray


def write_bytes(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".vkpick-{secrets.token_hex(8)}")
    try:
        staged.write_bytes(contents)
        os.replace(staged, path)
    finally:
        staged.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json.dumps(value, allow_nan=False).encode())


def write_png(path: Path, pixels: NDArray[Any]) -> None:
    # Imported late, so that those who write no data set do not wait for it.
    from PIL import Image

    encoded = io.BytesIO()
    # The lowest level is several times faster than the default, for files that are a little larger.
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=1)
    write_bytes(path, encoded.getvalue())


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise FileExistsError(f"{path} is part of a finished data set: remove it, or choose another folder")
