"""Which failures of the Hub are worth another try, and what the user is told of the rest."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import httpx2
from huggingface_hub import get_session
from huggingface_hub.errors import OfflineModeIsEnabled

from ..core.errors import BenchloomError, InputError
from .hub import Repository

T = TypeVar("T")

ATTEMPTS = 4
_FIRST_BACKOFF_SECONDS = 2.0
_LONGEST_WAIT_SECONDS = 60
_SILENCE = httpx2.Timeout(300, connect=30)
# 409 and 412 say that the repository changed meanwhile, perhaps by a commit of ours that was
# thought lost. The next attempt looks at it again.
_PASSING_STATUSES = (408, 409, 412, 429, 500, 502, 503, 504)
# Xet raises ConnectionError whatever the status, which it gives only in words.
_XET_STATUS = re.compile(r"HTTP status \w+ error \((\d{3})")
# The client reads a card's verdict as JSON before it looks at the status, so a gateway's error
# page shows as JSONDecodeError.
_PASSING_ERRORS = (
    httpx2.TimeoutException,
    httpx2.NetworkError,
    httpx2.RemoteProtocolError,
    ConnectionError,
    TimeoutError,
    json.JSONDecodeError,
)
_DETAIL_CHARACTERS = 400


class UnreachableError(BenchloomError):
    """The Hub gave no answer, or every attempt met a fault that may pass."""


def patiently(repository: Repository, attempt: Callable[[], T], attempts: int = ATTEMPTS) -> T:
    """The client itself repeats the requests of an upload, but not a commit, tag or look-up."""
    for number in range(1, attempts + 1):
        try:
            with _timeouts():
                return attempt()
        except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
            causes = list(_causes(error))
        response = next(
            (r for c in causes if (r := getattr(c, "response", None)) is not None), None
        )
        detail = _detail(causes, response, repository.token)
        status = _status(causes, response)
        if not _may_pass(causes, status):
            raise _refusal(repository, status, detail)
        if number < attempts:
            asked = response.headers.get("Retry-After", "") if response is not None else ""
            backoff = _FIRST_BACKOFF_SECONDS * 2 ** (number - 1)
            wait = max(backoff, float(asked) if asked.isdecimal() else 0)
            time.sleep(min(wait, _LONGEST_WAIT_SECONDS))
    raise UnreachableError(
        f"{repository.url} failed {attempts} times, last with: {detail}. It holds one whole "
        "release, or none. Run the command again; finished uploads are not repeated."
    )


@contextmanager
def _timeouts() -> Iterator[None]:
    """The client's shared session would wait for a silent server for ever."""
    session = get_session()
    earlier, session.timeout = session.timeout, _SILENCE
    try:
        yield
    finally:
        session.timeout = earlier


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _status(causes: list[BaseException], response: httpx2.Response | None) -> int | None:
    if response is not None:
        return response.status_code
    worded = _XET_STATUS.search(str(causes[0]))
    return int(worded[1]) if worded else None


def _may_pass(causes: list[BaseException], status: int | None) -> bool:
    if status:
        return status in _PASSING_STATUSES
    if any(isinstance(cause, OfflineModeIsEnabled) for cause in causes):
        return False
    return any(isinstance(cause, _PASSING_ERRORS) for cause in causes)


def _detail(
    causes: list[BaseException], response: httpx2.Response | None, token: str | None
) -> str:
    """The client's own messages hold addresses, which for an upload are signed."""
    if response is None:
        text = str(causes[-1]) or type(causes[-1]).__name__
    else:
        said = next(filter(None, (getattr(c, "server_message", None) for c in causes)), "")
        text = f"{response.status_code} {said or response.reason_phrase}"
    text = text.replace(token, "(the token)") if token else text
    words = (word.partition("?")[0] if "://" in word else word for word in text.split())
    return " ".join(words)[:_DETAIL_CHARACTERS].rstrip(".")


def _refusal(repository: Repository, status: int | None, detail: str) -> BenchloomError:
    if status == 401:
        return InputError(
            f"the Hub does not accept the token ({detail}). Set HF_TOKEN to a valid one, or "
            "unset it and run `hf auth login`."
        )
    if status == 403:
        return InputError(
            f"there is no permission to write to {repository.name} ({detail}). Check the owner's "
            "name, and that the token may write to its datasets."
        )
    kind = BenchloomError if status else UnreachableError
    return kind(f"publishing to {repository.url} stopped: {detail}.")
