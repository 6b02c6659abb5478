"""The way to one model. Every try of every call passes the budget and the rates."""

import random
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import cast

from ...core.errors import BenchloomError
from .costs import Cost, billed_cost, most_cost
from .endpoint import Endpoint
from .messages import Call, Reply
from .reply_cache import ReplyCache, StoredReply
from .service import Backend, BatchBackend, FailureKind, ServiceError
from .spend_ledger import FREE, SpendLedger

_TRIES = {FailureKind.UNREACHABLE: 5, FailureKind.SERVER: 6, FailureKind.LOST: 6}
_FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 30
# A service that asks for a longer pause, or lets nothing through for so long, stops the build.
_PATIENCE_SECONDS = 600
_MESSAGE_CHARACTERS = 600
_ERROR_CHARACTERS = 4000


class RetryingSender:
    def __init__(
        self,
        model: Endpoint,
        account: SpendLedger,
        replies: ReplyCache,
        sleep: Callable[[float], None],
    ) -> None:
        """`sleep` raises once the build is stopping."""
        self.model, self.account, self.sleep = model, account, sleep
        self._replies = replies
        self._queue = threading.Lock()
        self.last_progress = time.monotonic()

    @cached_property
    def backend(self) -> Backend:
        return self.model.provider.backend(self.model)

    @property
    def hosted(self) -> BatchBackend:
        """Only a service's models may have `batch`."""
        return cast(BatchBackend, self.backend)

    def send(self, stage: str, call: Call) -> None:
        """Leaves a reply in the cache, if only one that says why there is none."""
        most, backend, failures = most_cost(call.request), self.backend, []
        while True:
            booked = self._admitted(stage, call.key, most)
            billed: Cost | None = FREE
            try:
                with self._replies.expecting(call) as put:
                    reply = backend.send(call.request)
                    billed = billed_cost(self.model, reply)
                    self.last_progress = time.monotonic()
                    put(self._stored(reply, call.request.max_tokens))
                return
            except ServiceError as error:
                billed = None if error.kind is FailureKind.LOST else FREE
                failures.append(error)
                # Before the booking is released, so that no other call slips in.
                self._obey(error)
            finally:
                self.account.settle(booked, self.model, billed, most)
            if not self.worth_another_try(failures):
                stale = not call.last_chance and failures[-1].kind in _TRIES
                self.keep(call.key, self.failed_reply(failures[-1]), call.request.max_tokens, stale)
                return

    def _admitted(self, stage: str, key: str, most: Cost) -> int:
        with self._queue:
            self.sleep(0)
            while (admission := self.account.admit(stage, self.model, key, most)).call is None:
                self.sleep(admission.wait)
            return admission.call

    def _obey(self, error: ServiceError) -> None:
        if self.stop_for(error) is None and error.retry_after:
            self.account.pause(self.model, error.retry_after)

    def worth_another_try(self, failures: list[ServiceError]) -> bool:
        """Waits as long as is due. Raises if no request to this model can succeed."""
        error = failures[-1]
        if stop := self.stop_for(error):
            raise stop
        tries = sum(failure.kind is error.kind for failure in failures)
        if error.kind is not FailureKind.RATE and tries >= _TRIES.get(error.kind, 1):
            if error.kind is FailureKind.UNREACHABLE:
                raise self.stopped("cannot be reached", error, "Check its address and the network")
            return False
        backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** min(tries - 1, 10), _LONGEST_BACKOFF_SECONDS)
        self.sleep(error.retry_after or backoff * random.uniform(0.5, 1))
        return True

    def stop_for(self, error: ServiceError) -> BenchloomError | None:
        if error.kind is FailureKind.KEY:
            variables = " or ".join(self.model.key_variables)
            remedy = f"Correct {variables}" if variables else "Name its variable in `key_env`"
            return self.stopped("did not accept the key", error, remedy)
        if error.kind is FailureKind.QUOTA:
            return self.stopped("has no quota left", error, "Add credit or wait for the quota")
        if error.kind is FailureKind.NOT_FOUND:
            return self.stopped("was not found", error, "Check the model's name and `base_url`")
        stalled = time.monotonic() - self.last_progress > _PATIENCE_SECONDS
        if (error.retry_after or 0) > _PATIENCE_SECONDS:
            return self.stopped(f"asks for a pause of {error.retry_after:.0f} s", error, "Wait")
        if error.kind is FailureKind.RATE and stalled:
            return self.stopped("has let no call through for ten minutes", error, "Wait")
        return None

    def stopped(self, what: str, cause: object, remedy: str) -> BenchloomError:
        said = " ".join(self.model.scrubbed(str(cause)).split())[:_MESSAGE_CHARACTERS]
        return BenchloomError(
            f"{self.model.name} {what}: {said}\n"
            f"{remedy}, then run the command again; every reply so far is kept."
        )

    def failed_reply(self, error: ServiceError) -> Reply:
        return Reply(
            stop="refused" if error.kind is FailureKind.POLICY else "error",
            text=self.model.scrubbed(str(error))[:_ERROR_CHARACTERS],
        )

    def keep(self, key: str, reply: Reply, max_tokens: int, stale: bool = False) -> None:
        self._replies.put(key, self._stored(reply, max_tokens, stale))

    def _stored(self, reply: Reply, max_tokens: int, stale: bool = False) -> StoredReply:
        scrubbed = self.model.scrubbed
        calls = tuple(
            call.model_copy(update={"arguments": scrubbed(call.arguments)})
            for call in reply.tool_calls
        )
        texts = {"text": scrubbed(reply.text), "model": scrubbed(reply.model), "tool_calls": calls}
        return StoredReply(
            reply=reply.model_copy(update=texts),
            max_tokens=max_tokens,
            sitting="" if stale else self.account.sitting,
        )
