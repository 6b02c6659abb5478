"""HTTP within limits of size and time, and fetching the URLs that an agent names."""

import contextlib
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import httpx2

from ...core.limits import MEBIBYTE
from ...schemas.agent_tasks.settings import Web
from ..pictures.workbench import ToolError
from .addresses import checked_addresses
from .answers import PassingError

REDIRECTS = 5
BODY_BYTES = 20 * MEBIBYTE
_ADDRESSES_TRIED = 4
_GONE = (404, 410)
_TOO_SLOW = "The server took too long."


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
    request.headers["User-Agent"] = f"Benchloom/{version('benchloom')} (benchmark agent tools)"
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
