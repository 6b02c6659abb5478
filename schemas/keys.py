"""Where a secret from the environment may be sent. A recipe alone cannot decide that."""

import os
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from ..core.errors import InputError
from .models import is_address

CONSENT = "BENCHLOOM_SEND_KEYS"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _origin(url: str) -> str:
    parts = urlsplit(url)
    host = str(parts.hostname)
    usual = parts.port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}" + f":{parts.port}" * (
        not usual
    )


def _consents() -> set[tuple[str, str]]:
    entries = (entry.partition("=") for entry in re.split(r"[,\s]+", os.environ.get(CONSENT, "")))
    return {(variable, _origin(url)) for variable, _, url in entries if is_address(url)}


def is_consented(variable: str, url: str) -> bool:
    return is_loopback(url) or (variable, _origin(url)) in _consents()


def require_consent(variable: str, url: str, provider: str, names: tuple[str, ...]) -> None:
    """A variable whose name has one of `names` is taken for a key of the `provider` address."""
    origin = _origin(url)
    if is_consented(variable, url) or (
        is_address(provider) and origin == _origin(provider) and any(n in variable for n in names)
    ):
        return
    raise InputError(
        f"the settings would send the value of {variable} to {origin}, so nothing was sent. If "
        f"that server should have it, set {CONSENT}={variable}={origin} in the environment. "
        "Separate several such entries with commas."
    )
