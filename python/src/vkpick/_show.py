"""Opens the viewer."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence

from . import _arguments, _native
from ._camera import Camera
from ._errors import Error
from ._scene import Scene
from ._sources import own_command


def show(scene: Scene, camera: Camera | None = None, size: Sequence[int] | None = None) -> None:
    """Opens the viewer on a copy of the scene, with the same IDs, and returns when its window is closed."""
    options = _options(scene, camera, size)
    # A process can open the window system only once, and only on its main thread. So each window has its own.
    child = [sys.executable, "-c", "from vkpick._show import serve; serve()", *options]
    done = subprocess.run(child, input=pickle.dumps(scene), stderr=subprocess.PIPE, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
        raise Error(f"the viewer failed: {reason or f'it ended with status {done.returncode}'}")


def serve() -> None:
    """The child's part."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    scene: Scene = pickle.load(sys.stdin.buffer)
    sys.exit(_native.command(own_command(), ["vkpick", *sys.argv[1:]], scene._native))


def _options(scene: Scene, camera: Camera | None, size: Sequence[int] | None) -> list[str]:
    """The viewer poses and cuts a scene by its options, whatever was set before."""
    time, clip = scene._time
    planes, cap = scene._sections
    values: list[tuple[str, object]] = [("time", time), ("animation", clip), *(("section", plane) for plane in planes)]
    if camera is not None:
        values += vars(camera).items()
    if size is not None:
        values.append(("size", "{}x{}".format(*_arguments.size(size))))
    options = [f"--{name}={_text(value)}" for name, value in values if value is not None]
    return [*options, "--cap"] if cap else options


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
