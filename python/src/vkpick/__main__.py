"""The `vkpick` command."""

import signal
import sys

from . import _native
from ._sources import own_command


def main() -> None:
    # The command runs no Python code, so Python's own handler would never act on Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(own_command(), ["vkpick", *sys.argv[1:]], None))


if __name__ == "__main__":
    main()
