"""Libraries that not every installation has."""

from .errors import InputError


def not_installed(error: ModuleNotFoundError) -> InputError:
    return InputError(
        f"this needs {error.name}, which is not installed. "
        "In Benchloom's folder, run: pip install ."
    )
