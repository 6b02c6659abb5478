"""The one way to ask a language model."""

import math
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from ...core.errors import BenchloomError, excerpt
from ...core.hashing import digest
from ...core.storage.store import overlapped
from ...prompts.library import Prompts
from . import batches
from .endpoint import Endpoint
from .messages import Call, Message, Request
from .reply_cache import ReplyCache, StoredReply
from .reply_validation import Answer, judge
from .retrying_sender import RetryingSender
from .spend_ledger import SpendLedger

T = TypeVar("T")
# Called with a stage, and `planned`, `computed` or `cached`, and a number of requests.
OnWork = Callable[[str, str, int], None]

_TRIES = 3
_FEWEST_JUDGED = 20
_OUTAGE = 100
_WAKE_SECONDS = 0.2


class NotStoredError(Exception):
    """An offline client was asked for a reply that the cache does not hold."""


class UnusableReplyError(BenchloomError):
    """The build cannot go on with the replies that it got."""


@dataclass(frozen=True)
class _Standing:
    """What the cache holds for a request: its answer, or else the call to make next."""

    answer: Answer | None = None
    call: Call | None = None


class Client:
    """Made on the worker that uses it. Back ends are made when a reply is not in the cache."""

    def __init__(
        self,
        replies: ReplyCache,
        account: SpendLedger,
        prompts: Prompts,
        failure_limit: float,
        halted: Callable[[], bool] = lambda: False,
        on_work: OnWork = lambda stage, kind, amount: None,
        offline: bool = False,
    ) -> None:
        self._offline = offline
        self.prompts, self.account, self.failure_limit = prompts, account, failure_limit
        self._replies, self._halted, self._on_work = replies, halted, on_work
        self._lines: dict[Endpoint, RetryingSender] = {}
        self._outcomes: dict[Endpoint, Counter[str | None]] = defaultdict(Counter)
        self._errors_in_a_row: Counter[Endpoint] = Counter()
        self._lock = threading.Lock()
        self._stop: BaseException | None = None

    def recall(self, request: Request) -> Answer | None:
        """The stored outcome, which may be a failure. Nothing is asked."""
        return self._standing(request, again=False).answer

    def ask_all(
        self, stage: str, requests: Sequence[Request], *, again: bool = False, live: bool = False
    ) -> list[Answer]:
        """An answer or a named fault for each request. Equal requests are asked once.

        A stored failure comes back as that failure, unless it is stale and `again` is set.
        `live` passes the batch API by.
        """
        distinct = {request.key: request for request in requests}
        answers: dict[str, Answer] = {}
        waiting: dict[Endpoint, list[Request]] = defaultdict(list)
        for request, standing in self._standings(list(distinct.values()), again):
            if standing.answer:
                answers[request.key] = standing.answer
            else:
                waiting[request.model].append(request)
        if waiting and self._offline:
            raise NotStoredError
        self._on_work(stage, "planned", len(distinct))
        if answers:
            self._on_work(stage, "cached", len(answers))

        def finish(request: Request, answer: Answer) -> None:
            answers[request.key] = answer
            self._on_work(stage, "computed", 1)
            # What failed before is likely to fail again, and says nothing of the rest.
            if not again:
                self._watch(request.model, answer)

        def work(model: Endpoint) -> None:
            line = self._lines.setdefault(
                model, RetryingSender(model, self.account, self._replies, self._sleep)
            )
            own = waiting[model]
            # Made here once, not by each thread.
            _ = line.backend
            if not live and not model.pinned:
                own = self._ask_in_batches(line, stage, own, again, finish)
            self._in_threads(partial(self._ask, line, stage, again, finish), own, model.concurrency)

        self._in_threads(work, list(waiting), len(waiting))
        return [answers[request.key] for request in requests]

    def _ask(
        self,
        line: RetryingSender,
        stage: str,
        again: bool,
        finish: Callable[[Request, Answer], None],
        request: Request,
    ) -> None:
        while call := (standing := self._standing(request, again)).call:
            line.send(stage, call)
        if standing.answer:
            finish(request, standing.answer)

    def _ask_in_batches(
        self,
        line: RetryingSender,
        stage: str,
        requests: list[Request],
        again: bool,
        finish: Callable[[Request, Answer], None],
    ) -> list[Request]:
        """Returns the requests to ask live. Batches that are out are collected in any case."""
        collect = partial(batches.collect_open, line, partial(self._on_work, "batches"))
        collect()
        if not line.model.settings.batch:
            return requests
        open_ = [request for request in requests if not request.draw]
        while True:
            standings = self._standings(open_, again)
            for request, standing in standings:
                if standing.answer:
                    finish(request, standing.answer)
            open_ = [request for request, standing in standings if standing.call]
            if not open_:
                return [request for request in requests if request.draw]
            batches.submit(line, stage, [s.call for _, s in standings if s.call])
            collect()

    def _standings(self, requests: list[Request], again: bool) -> list[tuple[Request, _Standing]]:
        return overlapped(lambda r: (r, self._standing(r, again)), requests, self._replies.folder)

    def _standing(self, request: Request, again: bool) -> _Standing:
        keys = [request.key, *(digest(request.key, number) for number in range(1, _TRIES))]
        failed: list[Answer] = []
        for key in keys:
            stored = self._replies.get(key)
            if stored is None or not _holds_under(stored, request.max_tokens):
                break
            answer = judge(request, stored.reply)
            if answer.fault is None:
                return _Standing(answer)
            failed.append(replace(answer, stale=stored.sitting != self.account.sitting))
            if not answer.fault.repairable:
                break
        if again:
            del failed[next((at for at, a in enumerate(failed) if a.stale), len(failed)) :]
        if not failed:
            return _Standing(call=Call(keys[0], request, again))
        fault = failed[-1].fault
        if fault is None or not fault.repairable or len(failed) == _TRIES:
            return _Standing(failed[-1])
        note = "\n\n" + self.prompts.render("repair", problem=fault.detail)
        *earlier, last = request.messages
        noted: Message = replace(last, parts=(*last.parts, note))
        repair = replace(request, messages=(*earlier, noted))
        return _Standing(call=Call(keys[len(failed)], repair, again))

    def _watch(self, model: Endpoint, answer: Answer) -> None:
        """Stop as soon as chance no longer explains a failure rate above the limit."""
        with self._lock:
            outcomes = self._outcomes[model]
            outcomes[answer.fault.code if answer.fault else None] += 1
            count, failures = outcomes.total(), outcomes.total() - outcomes[None]
            self._errors_in_a_row[model] += 1
            if answer.reply.stop != "error":
                del self._errors_in_a_row[model]
            # An outage late in a long run would take hours to move the overall rate.
            if self._errors_in_a_row[model] >= _OUTAGE:
                count = failures = self._errors_in_a_row[model]
        limit = self.failure_limit
        allowed = count * limit + 3 * math.sqrt(count * limit * (1 - limit))
        if answer.fault and count >= _FEWEST_JUDGED and failures > allowed:
            raise too_many_failures(
                f"{failures} of {count} requests to {model.name} failed",
                limit,
                f"{answer.fault.code}: {answer.fault.detail}",
                answer.reply.text,
            )

    def _sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while True:
            if self._stop or self._halted():
                raise BenchloomError("the run was stopped. Run it again to resume.")
            if (left := end - time.monotonic()) <= 0:
                return
            time.sleep(min(left, _WAKE_SECONDS))

    def _in_threads(self, work: Callable[[T], None], jobs: list[T], threads: int) -> None:
        """The first failure stops new calls. Those in flight are paid for, so they are awaited."""
        queue = iter(jobs)

        def take_turns() -> None:
            try:
                for job in queue:
                    work(job)
            except BaseException as error:
                self._stop = self._stop or error

        count = min(threads, len(jobs))
        with ThreadPoolExecutor(max(count, 1)) as pool:
            try:
                for turn in [pool.submit(take_turns) for _ in range(count)]:
                    turn.result()
            except KeyboardInterrupt as error:
                self._stop = error
        if self._stop:
            raise self._stop


def _holds_under(stored: StoredReply, max_tokens: int) -> bool:
    """Whether the reply would have been the same under this token limit."""
    if stored.reply.stop == "truncated":
        return max_tokens <= stored.max_tokens
    used = stored.reply.usage.output_tokens if stored.reply.usage else stored.max_tokens
    return max_tokens >= min(used, stored.max_tokens)


def too_many_failures(count: str, limit: float, reason: str, reply: str) -> BenchloomError:
    return UnusableReplyError(
        f"{count}, above the {limit:.0%} of `failures.limit`. For example:\n"
        f"{reason}. Reply: {excerpt(reply, 400)}\n"
        "Mend the cause or raise the limit, then run the command again; every answer is kept."
    )
