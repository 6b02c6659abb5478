"""Which addresses an agent may fetch from."""

import re
import socket
import threading
from collections.abc import Collection
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from ..pictures.workbench import ToolError
from .answers import PassingError

_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ISATAP = (0x00005EFE, 0x02005EFE)
# Python calls these global, in some versions or in all: protocol assignments with Teredo, 6to4,
# documentation, and the address at which Azure serves its own machines.
_SPECIAL = [
    ip_network(network)
    for network in "192.0.0.0/24 192.88.99.0/24 2001::/23 2002::/16 3fff::/20 168.63.129.16".split()
]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:])
        if address in _NAT64:
            return is_public(embedded)
        tunnelled = int.from_bytes(address.packed[8:12]) in _ISATAP and not is_public(embedded)
        if tunnelled or address.scope_id or address not in _GLOBAL_UNICAST:
            return False
    special = any(address in network for network in _SPECIAL)
    return address.is_global and not address.is_multicast and not special


def checked_addresses(url: httpx2.URL, allowed: Collection[str], seconds: float) -> list[str]:
    """Connect to these and not to the name, which may resolve otherwise the next time."""
    if url.scheme not in _PORTS or not url.raw_host or not 0 < _port(url) < 2**16:
        raise ToolError("Give a whole URL that starts with http:// or https://.")
    if url.userinfo:
        raise ToolError("A URL may not hold a user name or password.")
    host = url.raw_host.decode("ascii").lower()
    try:
        addresses = [ip_address(host)]
    except ValueError:
        # Resolvers differ on what 0x7f.1 or 010.0.0.1 means.
        if re.fullmatch(r"(.*\.)?(\d+|0x[0-9a-f]*)\.?|.*[^a-z0-9._-].*", host):
            raise ToolError(
                "The host is neither a name nor an address in its usual form."
            ) from None
        addresses = [ip_address(own) for own in _resolved(host, seconds)]
    name = f"[{host}]" if ":" in host else host.removesuffix(".")
    if not ({name, f"{name}:{_port(url)}"} & set(allowed) or all(map(is_public, addresses))):
        raise PassingError("That address is not public, and its host is not in `allow_hosts`.")
    return list(dict.fromkeys(map(str, addresses)))


def resolve(host: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _port(url: httpx2.URL) -> int:
    return _PORTS[url.scheme] if url.port is None else url.port


def _resolved(host: str, seconds: float) -> list[str]:
    """On a thread, since the system's resolver takes no time limit."""
    found: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            found.set_result(resolve(host))
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=look_up, daemon=True).start()
    try:
        return found.result(seconds)
    except (OSError, UnicodeError):
        raise PassingError("The host's name could not be resolved.") from None
