"""Which errors are told to the user in a sentence, and not as a traceback."""

from .errors import BenchloomError, stopped_by
from .extras import not_installed
from .plugins import plugin_failure


def explanation(error: Exception | KeyboardInterrupt) -> BenchloomError | None:
    if isinstance(error, BenchloomError):
        return error
    if isinstance(error, MemoryError | KeyboardInterrupt):
        return stopped_by(error)
    if found := plugin_failure(error):
        return found
    if isinstance(error, ModuleNotFoundError):
        return not_installed(error)
    return stopped_by(error) if isinstance(error, OSError) else None
