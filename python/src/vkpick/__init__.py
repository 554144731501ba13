"""Exact object masks, labels and picks for 3D scenes.

    scene = vkpick.load("table.glb")
    camera = vkpick.Camera.look_at(eye=(0, 2, 4), target=(0, 0, 0))
    masks = vkpick.Renderer(scene).render([camera], size=(640, 480), outputs=("ids", "depth"))

Matrices are 4x4, row by row as NumPy prints them, and act on column vectors.
Sizes and pixels are (x, y), and arrays are indexed [view, y, x].
"""

from ._bop import BopWriter
from ._camera import Camera, View
from ._coco import CocoWriter
from ._devices import Device, devices
from ._errors import Error, FileWarning, ForkError, GpuError, InternalError, LoadError, TooLargeError
from ._light import Environment, Light
from ._native import VERSION
from ._renderer import Renderer
from ._results import NO_ELEMENT, Coverage, Hits, Masks
from ._scene import Scene, load
from ._show import show

__version__ = VERSION

__all__ = [
    "NO_ELEMENT",
    "BopWriter",
    "Camera",
    "CocoWriter",
    "Coverage",
    "Device",
    "Environment",
    "Error",
    "FileWarning",
    "ForkError",
    "GpuError",
    "Hits",
    "InternalError",
    "Light",
    "LoadError",
    "Masks",
    "Renderer",
    "Scene",
    "TooLargeError",
    "View",
    "devices",
    "load",
    "show",
]
