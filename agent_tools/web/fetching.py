"""HTTP within limits of size and time, to the addresses that an agent may fetch from."""

import contextlib
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, NamedTuple

import httpx2

from ...core.limits import MEBIBYTE
from ...core.source import VERSION
from ...schemas.agent_tasks.settings import Web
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
REDIRECTS = 5
BODY_BYTES = 20 * MEBIBYTE
_ADDRESSES_TRIED = 4
_GONE = (404, 410)
_TOO_SLOW = "The server took too long."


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


class Received(NamedTuple):
    url: httpx2.URL
    status: int
    headers: httpx2.Headers
    body: bytes


class UnreachableError(PassingError):
    pass


def fetch(address: str, settings: Web) -> Received:
    deadline = time.monotonic() + settings.timeout
    url = httpx2.URL()
    for _ in range(REDIRECTS + 1):
        try:
            url = url.join(address)
            received = _from_checked_address(url, settings, deadline)
        except (httpx2.InvalidURL, ValueError):
            raise ToolError("That is not a valid URL.") from None
        if not (300 <= received.status < 400 and "location" in received.headers):
            break
        address = received.headers["location"]
    else:
        raise ToolError(f"The page redirects more than {REDIRECTS} times.")
    if not 200 <= received.status < 300:
        kind = ToolError if received.status in _GONE else PassingError
        raise kind(f"The server answered with status {received.status}.")
    return received._replace(url=url)


def _from_checked_address(url: httpx2.URL, settings: Web, deadline: float) -> Received:
    addresses = checked_addresses(url, settings.allow_hosts, _left(deadline))[:_ADDRESSES_TRIED]
    for tried, address in enumerate(addresses):
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address),
            headers={"Host": url.netloc.decode("ascii"), "Accept": "*/*"},
            # The certificate is checked against this name.
            extensions={"sni_hostname": url.raw_host.decode("ascii").removesuffix(".")},
        )
        # No proxy: it would make the connection in our place.
        with contextlib.suppress(UnreachableError):
            return exchange(request, deadline, proxies=False, shares=len(addresses) - tried)
    raise PassingError("No connection could be made, or the certificate is not valid.")


def exchange(request: httpx2.Request, deadline: float, proxies: bool, shares: int = 1) -> Received:
    """One request, whose connecting gets one of `shares` of the time. No redirect is followed."""
    seconds = _left(deadline)
    request.headers["User-Agent"] = f"Benchloom/{VERSION} (benchmark agent tools)"
    request.headers["Accept-Encoding"] = "gzip"
    request.extensions["timeout"] = httpx2.Timeout(seconds, connect=seconds / shares).as_dict()
    # The library's messages are left out, since they may quote a header.
    try:
        with (
            _hanging_up(deadline) as watch,
            httpx2.Client(verify=_certificates(), trust_env=proxies) as client,
        ):
            request.extensions["trace"] = watch
            with contextlib.closing(client.send(request, stream=True)) as response:
                body = b"" if response.is_redirect else _body(response, deadline)
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        _left(deadline)
        raise UnreachableError("No connection could be made.") from None
    except httpx2.HTTPError as error:
        _left(deadline)
        raise PassingError(f"The request failed ({type(error).__name__}).") from None
    # A body of no stated length looks whole when it was cut off.
    _left(deadline)
    return Received(request.url, response.status_code, response.headers, body)


def _body(response: httpx2.Response, deadline: float) -> bytes:
    # Layers of compression can keep a decoder busy while it gives out nothing.
    if "," in response.headers.get("content-encoding", ""):
        raise ToolError("The file is compressed more than once.")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > BODY_BYTES:
            raise ToolError(f"The file is larger than {BODY_BYTES // MEBIBYTE} MiB.")
        _left(deadline)
    return bytes(body)


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise PassingError(_TOO_SLOW) from None
    return seconds


@contextlib.contextmanager
def _hanging_up(deadline: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """The client's own limits are for each read, which a trickle of bytes never exceeds."""

    def hang_up(connection: socket.socket) -> None:
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    with contextlib.ExitStack() as stack:

        def watch(event: str, details: dict[str, Any]) -> None:
            if event.endswith(".connect_tcp.complete"):
                # A copy, since TLS takes the original over.
                own = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
                timer = threading.Timer(deadline - time.monotonic(), hang_up, [own])
                timer.daemon = True
                timer.start()
                stack.callback(timer.cancel)

        yield watch


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
