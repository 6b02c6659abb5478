"""A build's calls and their cost, in one SQLite file that all its workers and restarts share.

A call is booked at the most that it could cost before it is sent, and corrected when its reply
comes. A call that is killed or lost therefore stays booked at that most.
"""

import errno
import os
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from itertools import accumulate
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from ...core.errors import BenchloomError, InputError
from ...core.hashing import digest
from ...core.storage import store
from .costs import Cost, has_price
from .endpoint import Endpoint
from .spend_log import AccountLog, OvertakenError

P = ParamSpec("P")
T = TypeVar("T")

FORMAT = 1
FREE = Cost(0, 0, 0)
# The stage of the tiny calls that only show whether a model answers.
TRYING = "try"

_TABLES = (
    """CREATE TABLE calls (
        id INTEGER PRIMARY KEY, run TEXT, stage TEXT, model TEXT, service TEXT, key TEXT,
        state TEXT, input_tokens INTEGER, output_tokens INTEGER, usd REAL,
        started REAL, expires REAL, batch TEXT)""",
    "CREATE INDEX recent ON calls (service, started) WHERE batch IS NULL",
    "CREATE INDEX in_flight ON calls (run, expires) WHERE state = 'open'",
    "CREATE INDEX batched ON calls (batch) WHERE batch IS NOT NULL",
    """CREATE TABLE batches (
        label TEXT PRIMARY KEY, service TEXT, run TEXT, remote TEXT, created REAL)""",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value)",
    f"PRAGMA user_version = {FORMAT}",
)
# A little over a minute, because requests do not arrive exactly as they were spaced.
_MINUTE = 61.0
_POLL_SECONDS = 0.01
_DAY = 86_400
# A call holds its place for so long unless it is renewed, which a killed worker's is not.
_LEASE_SECONDS = 30.0
_RENEWALS = 3


@dataclass(frozen=True)
class Admission:
    """The booked call, or how long to wait before trying again."""

    call: int | None = None
    wait: float = _POLL_SECONDS


@dataclass(frozen=True)
class OpenBatch:
    label: str
    # None if the build was killed before the service's answer was noted.
    remote: str | None
    created: float


def _service(model: Endpoint) -> str:
    return digest(model.identity)[:16]


def _transaction(
    method: Callable[Concatenate["SpendLedger", P], T],
) -> Callable[Concatenate["SpendLedger", P], T]:
    @wraps(method)
    def run(account: "SpendLedger", /, *values: P.args, **named: P.kwargs) -> T:
        while True:
            with suppress(OvertakenError), account._writing():
                return method(account, *values, **named)

    return run


class SpendLedger:
    def __init__(
        self, path: Path, run: str, cap: float | None, scratch: Path | None = None
    ) -> None:
        """An account on S3 needs `scratch`, a folder of this run, for the machine's copy."""
        self._path, self._run, self.cap = path, run, cap
        self._lock = threading.Lock()
        self._log: AccountLog | None = None
        self._live_calls: set[int] = set()
        self._unsent_batches: set[str] = set()
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep_leases, daemon=True)
        log, file = None, path
        if store.is_mirrored(path):
            assert scratch
            log = AccountLog(path, file := scratch / path.name)
        file.parent.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._db = sqlite3.connect(file, 60, isolation_level=None, check_same_thread=False)
            # Safe against a killed process, which is what the cap must survive.
            self._db.execute("PRAGMA synchronous = OFF")
        with self._writing():
            version = self._one("PRAGMA user_version")
            if version > FORMAT:
                raise InputError(f"{path} has spend format {version}. Upgrade Benchloom.")
            for statement in () if version else _TABLES:
                self._db.execute(statement)
            if log:
                log.watch(self._db)
        self._log = log
        # Lasts until a run ends by itself, so a killed run and its restart are one sitting.
        self.sitting = self._sit(True)
        self._keeper.start()

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        self._db.close()

    def _keep_leases(self) -> None:
        while not self._closing.wait(_LEASE_SECONDS / _RENEWALS):
            # The next booking meets the same fault, and reports it.
            with suppress(BenchloomError, OSError):
                if self._live_calls or self._unsent_batches:
                    self._renew()

    @_transaction
    def _renew(self) -> None:
        end = time.time() + _LEASE_SECONDS
        query = "UPDATE calls SET expires = ? WHERE id = ?"
        self._db.executemany(query, [(end, call) for call in self._live_calls.copy()])
        for label in self._unsent_batches.copy():
            self._note(f"sending {label}", end)

    def end_sitting(self) -> None:
        self._sit(False)
        if self._log:
            with self._lock, self._explained():
                self._log.save(self._db)

    @_transaction
    def _sit(self, sitting: bool) -> str:
        if sitting != bool(self._fact("sitting")):
            self._note("sitting", uuid.uuid4().hex if sitting else None)
        return str(self._fact("sitting"))

    def admit(self, stage: str, model: Endpoint, key: str, most: Cost) -> Admission:
        # Only now is the booking sure: on S3 another machine may have been first.
        if (admission := self._admit(stage, model, key, most)).call:
            self._live_calls.add(admission.call)
        return admission

    @_transaction
    def _admit(self, stage: str, model: Endpoint, key: str, most: Cost) -> Admission:
        service, settings = _service(model), model.settings
        now = time.time()
        ready = self._fact(f"paused {service}") or 0
        if settings.requests_per_minute:
            last = self._fact(f"last {service}") or 0
            ready = max(ready, last + _MINUTE / settings.requests_per_minute)
        if ready > now:
            return Admission(wait=ready - now)
        if settings.tokens_per_minute:
            used = self._one(
                "SELECT total(input_tokens + output_tokens) FROM calls "
                "WHERE service = ? AND started > ? AND batch IS NULL",
                service,
                now - _MINUTE,
            )
            if used and used + most.input_tokens + most.output_tokens > settings.tokens_per_minute:
                return Admission(wait=10 * _POLL_SECONDS)
        # Under a cap the first call goes alone, to show whether the service bills as assumed.
        untried = self.cap is not None and most.usd and not self._fact(f"overrun {service}")
        in_flight = self._one(
            "SELECT count(*) FROM calls WHERE state = 'open' AND run = ? AND expires > ? "
            "AND +service = ? AND +batch IS NULL",
            self._run,
            now,
            service,
        )
        if in_flight >= (1 if untried else model.concurrency):
            return Admission()
        if not self._affordable(service, [most]):
            return Admission()
        call = self._book(stage, model, key, most, _LEASE_SECONDS, None)
        if settings.requests_per_minute:
            self._note(f"last {service}", time.time())
        return Admission(call)

    @_transaction
    def settle(self, call: int, model: Endpoint, billed: Cost | None, most: Cost) -> None:
        """With no `billed`, nobody knows what the call cost, and its booking stands."""
        self._live_calls.discard(call)
        self._settle(call, billed)
        name = f"overrun {_service(model)}"
        if most.usd and billed != FREE:
            overrun = max(1.0, (billed or most).usd / most.usd)
            if overrun > (self._fact(name) or 0):
                self._note(name, overrun)

    @_transaction
    def pause(self, model: Endpoint, seconds: float) -> None:
        name = f"paused {_service(model)}"
        self._note(name, max(self._fact(name) or 0, time.time() + seconds))

    @_transaction
    def note_thinking(self, model: Endpoint) -> None:
        self._note(f"thinks {_service(model)}", 1)

    @_transaction
    def thinks(self, model: Endpoint) -> bool:
        return bool(self._fact(f"thinks {_service(model)}"))

    @_transaction
    def note_answering(self, model: Endpoint) -> None:
        self._note(f"answered {_service(model)}", time.time())

    @_transaction
    def answered_today(self, model: Endpoint) -> bool:
        service, since = _service(model), time.time() - _DAY
        query = (
            "SELECT 1 FROM calls WHERE service = ? AND started > ? AND batch IS NULL "
            "AND state = 'billed' AND stage != ? LIMIT 1"
        )
        tried = (self._fact(f"answered {service}") or 0) > since
        return tried or bool(self._one(query, service, since, TRYING))

    def book_batch(
        self, stage: str, model: Endpoint, calls: Sequence[tuple[str, Cost]]
    ) -> tuple[OpenBatch, int]:
        """A batch of as many of the first calls as the cap allows for now, and their number."""
        batch = OpenBatch(f"benchloom-{uuid.uuid4().hex}", None, time.time())
        if count := self._book_batch(stage, model, calls, batch):
            self._unsent_batches.add(batch.label)
        return batch, count

    @_transaction
    def _book_batch(
        self, stage: str, model: Endpoint, calls: Sequence[tuple[str, Cost]], batch: OpenBatch
    ) -> int:
        count = self._affordable(_service(model), [most for _, most in calls])
        for key, most in calls[:count]:
            self._book(stage, model, key, most, 3 * _DAY, batch.label)
        if count:
            self._db.execute(
                "INSERT INTO batches VALUES (?, ?, ?, NULL, ?)",
                (batch.label, _service(model), self._run, batch.created),
            )
            self._note(f"sending {batch.label}", time.time() + _LEASE_SECONDS)
        return count

    @_transaction
    def note_submitted(self, label: str, remote: str) -> None:
        self._db.execute("UPDATE batches SET remote = ? WHERE label = ?", (remote, label))
        self._unsent_batches.discard(label)

    @_transaction
    def open_batches(self, model: Endpoint) -> list[OpenBatch]:
        """With those of earlier runs, which this one takes over, but none that is being sent."""
        rows = self._db.execute(
            "SELECT label, remote, created FROM batches "
            "LEFT JOIN facts ON name = 'sending ' || label "
            "WHERE service = ? AND (remote IS NOT NULL OR run != ? OR value < ?)",
            (_service(model), self._run, time.time()),
        )
        batches = [OpenBatch(*row) for row in rows]
        self._db.executemany(
            "UPDATE calls SET run = ?1 WHERE batch = ?2 AND run != ?1",
            [(self._run, batch.label) for batch in batches],
        )
        return batches

    @_transaction
    def batch_limits(self, label: str) -> dict[str, int]:
        """The token limit of each of a batch's calls, by key."""
        query = "SELECT key, output_tokens FROM calls WHERE batch = ? AND state = 'open'"
        return dict(self._db.execute(query, (label,)))

    @_transaction
    def settle_batch(self, label: str, billed: dict[str, Cost | None]) -> None:
        query = "SELECT id, key FROM calls WHERE batch = ? AND state = 'open'"
        for call, key in self._db.execute(query, (label,)).fetchall():
            self._settle(call, billed.get(key, FREE))
        self._db.execute("DELETE FROM batches WHERE label = ?", (label,))
        self._db.execute("DELETE FROM facts WHERE name = ?", (f"sending {label}",))
        self._unsent_batches.discard(label)

    @_transaction
    def summary(self, models: Iterable[Endpoint] = ()) -> dict[str, Any]:
        """This run's calls, and the dollars of all runs unless one of `models` has no price."""
        unknown = {} if all(map(has_price, models)) else {"usd": None, "total_usd": None}
        names = ("calls", "input_tokens", "output_tokens", "usd")
        own = self._db.execute(
            "SELECT coalesce(sum(stage != ?), 0), coalesce(sum(input_tokens), 0), "
            "coalesce(sum(output_tokens), 0), total(usd) FROM calls "
            "WHERE run = ? AND state != 'free'",
            (TRYING, self._run),
        ).fetchone()
        uncounted = self._db.execute(
            "SELECT count(*) FROM calls WHERE run = ? AND state IN ('open', 'unknown')",
            (self._run,),
        ).fetchone()[0]
        return dict(zip(names, own, strict=True)) | {
            **({"uncounted_calls": uncounted} if uncounted else {}),
            "total_usd": self._one("SELECT total(usd) FROM calls"),
            "unconfirmed_usd": self._unconfirmed(),
            "budget_usd": self.cap,
            **unknown,
        }

    @_transaction
    def mean_output_tokens(self, stage: str, model: Endpoint) -> float | None:
        mean: float | None = self._one(
            "SELECT avg(output_tokens) FROM calls "
            "WHERE stage = ? AND service = ? AND state = 'billed'",
            stage,
            _service(model),
        )
        return mean

    def _affordable(self, service: str, costs: Sequence[Cost]) -> int:
        """How many fit under the cap. Raises if none does and no call in flight can make room."""
        if self.cap is None:
            return len(costs)
        overrun = self._fact(f"overrun {service}") or 1
        spent = self._fact("total") or 0
        needed = accumulate(cost.usd * overrun for cost in costs)
        count = sum(not usd or spent + usd <= self.cap for usd in needed)
        query = "SELECT count(*) FROM calls WHERE state = 'open' AND run = ? AND expires > ?"
        if count or self._one(query, self._run, time.time()):
            return count
        lost = self._unconfirmed()
        raise BenchloomError(
            f"the budget of ${self.cap:g} is reached: ${spent:.4f} is spent"
            + (f" (${lost:.4f} of it booked for calls whose cost is unknown)" if lost else "")
            + f", and the next call could cost ${costs[0].usd * overrun:.4f}. "
            "Raise `budget.usd` and run the command again; every reply so far is kept."
        )

    def _unconfirmed(self) -> float:
        return float(self._one("SELECT total(usd) FROM calls WHERE state IN ('open', 'unknown')"))

    def _book(
        self, stage: str, model: Endpoint, key: str, most: Cost, life: float, batch: str | None
    ) -> int:
        now, service = time.time(), _service(model)
        usd = most.usd * (self._fact(f"overrun {service}") or 1)
        self._add(usd)
        who = (self._run, stage, model.full_name, service, key)
        cursor = self._db.execute(
            "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, 'open', ?, ?, ?, ?, ?, ?)",
            (*who, most.input_tokens, most.output_tokens, usd, now, now + life, batch),
        )
        return cursor.lastrowid or 0

    def _settle(self, call: int, billed: Cost | None) -> None:
        if billed is None:
            self._db.execute("UPDATE calls SET state = 'unknown' WHERE id = ?", (call,))
            return
        self._add(billed.usd - self._one("SELECT usd FROM calls WHERE id = ?", call))
        state = "free" if billed == FREE else "billed"
        self._db.execute(
            "UPDATE calls SET state = ?, input_tokens = ?, output_tokens = ?, usd = ? WHERE id = ?",
            (state, billed.input_tokens, billed.output_tokens, billed.usd, call),
        )

    def _add(self, usd: float) -> None:
        if usd:
            self._note("total", (self._fact("total") or 0) + usd)

    def _one(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row and row[0]

    def _fact(self, name: str) -> Any:
        return self._one("SELECT value FROM facts WHERE name = ?", name)

    def _note(self, name: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock, self._explained():
            if self._log:
                self._log.catch_up(self._db)
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
                if self._log:
                    self._log.append(self._db)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            # Moving the file away would be the wrong remedy: it would forget what was spent.
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._path)) from None
            raise BenchloomError(
                f"{self._path}: {error}. If the file is damaged, move it away and run the command "
                "again; the replies are kept, and the budget then counts from zero."
            ) from None
