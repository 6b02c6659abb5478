"""Ask a JSON service that the settings name."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic_core import from_json

from ...core.errors import BenchloomError
from ...schemas.agent_tasks.settings import Services
from ...schemas.keys import require_consent
from ..pictures.workbench import ToolError
from .answers import PassingError
from .fetching import Received, exchange

# Before each try.
_PAUSES = (0.0, 1.0, 3.0)


@dataclass(frozen=True)
class Service:
    name: str
    url: str
    timeout: float
    key_env: str | None = None
    # What the agent is told of a 404, where that is an answer and not a wrong base URL.
    not_found: str | None = None

    def require_key(self) -> str:
        provider = getattr(Services(), self.name.lower())
        require_consent(str(self.key_env), self.url, provider, (self.name.upper(),))
        key = os.environ.get(self.key_env or "", "").strip()
        if not re.fullmatch("[!-~]+", key):
            raise BenchloomError(f"{self.name} needs a key. Set {self.key_env} in the environment.")
        return key

    def get(self, path: str, **parameters: Any) -> Any:
        return self._ask("GET", path, params=parameters)

    def post(self, path: str, **content: Any) -> Any:
        return self._ask("POST", path, **content)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that takes a reply apart."""
        try:
            yield
        except (LookupError, TypeError, AttributeError, ValueError):
            raise PassingError(f"{self.name} gave a reply that cannot be read.") from None

    def _ask(self, method: str, path: str, **content: Any) -> Any:
        for pause in _PAUSES:
            time.sleep(pause)
            request = httpx2.Request(method, self.url + path, **content)
            received = exchange(request, time.monotonic() + self.timeout, proxies=True)
            if received.status != 429 and received.status < 500:
                break
        self._check(received)
        with self.reading():
            return from_json(received.body)

    def _check(self, received: Received) -> None:
        """The body is never quoted, in case it repeats the key."""
        status = received.status
        about_account = status == 400 and re.search(rb"(?i)credit|\bkey\b", received.body)
        if self.key_env and (status in (401, 402, 403) or about_account):
            # Going on would score the agent for our fault.
            raise BenchloomError(
                f"{self.name} refused the key in {self.key_env}, or it has no credit left "
                f"(status {status}). Fix that and run the command again."
            )
        if status == 404 and self.not_found:
            raise ToolError(self.not_found)
        if status != 200:
            raise PassingError(f"{self.name} answered with status {status}.")
