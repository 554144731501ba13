"""The machine's Vulkan devices."""

from typing import NamedTuple

from . import _native


class Device(NamedTuple):
    """A GPU, or a driver that stands in for one."""

    number: int
    """For `Renderer(scene, device=number)`."""
    name: str
    kind: str
    """"discrete", "integrated", "virtual", "software" or "other"."""
    lacks: list[str]
    """What vkpick needs and the device lacks. It is empty if the device can be used."""


def devices() -> list[Device]:
    """Lists the devices. This loads Vulkan, so a process that is forked afterwards cannot render."""
    return [Device(*fields) for fields in _native.devices()]
