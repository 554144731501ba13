"""What goes wrong, beyond a `ValueError`, a `KeyError` or an `OSError`."""


class Error(Exception):
    """The base of the package's own exceptions."""


class LoadError(Error):
    """A file is damaged, or is not supported."""


class TooLargeError(Error):
    """Something is past a limit, or does not fit in memory."""


class GpuError(Error):
    """Vulkan is missing, or has failed. The scene is kept, and the next call tries again."""


class ForkError(Error):
    """This process is a fork of one whose threads it would have to wait for."""


class InternalError(Error):
    """A bug in vkpick."""


class FileWarning(UserWarning):
    """A file was loaded or saved, but not all of it."""
