"""The pages on which a person labels a random sample, without seeing the voters' labels."""

from collections import defaultdict
from http import HTTPStatus

from ..core.errors import InputError, RowError, excerpt
from ..core.hashing import digest
from ..schemas.decisions import Decision, state_of
from .cases import Case
from .deciding import not_saved
from .layout import keyless, lay_out
from .queue import Queue
from .server import NOT_FOUND, Form, Response, page, redirect, refusal


class Checking:
    def __init__(self, queue: Queue, per_dimension: int) -> None:
        self._queue, self._token = queue, queue.dimensions.token
        by_dimension: dict[str, list[Case]] = defaultdict(list)
        for case, status in zip(queue.cases, queue.statuses, strict=True):
            row = case.row
            voted = case.entry and (row["votes"] or row.get("confidence") is not None)
            # A label that a person has set says nothing about the voters.
            relabelled = status.decided.dimension or "relabelled" in (row.get("review") or "")
            if voted and not relabelled and row["dimension"] != queue.dimensions.other:
                by_dimension[row["dimension"]].append(case)
        drawn = (
            sorted(own, key=lambda c: digest("draw", c.item.id)) for own in by_dimension.values()
        )
        sample = (case for own in drawn for case in own[:per_dimension])
        # In an order that tells no label, and of which every beginning is a fair sample too.
        self._cases = sorted(sample, key=lambda case: digest("order", case.item.id))
        if not self._cases:
            raise InputError(
                f"no item of {queue.name} was labelled by voters, so there is nothing to check. "
                "Its dimensions are the sources' categories, or your own labels."
            )

    def _label(self, case: Case) -> str | None:
        check = state_of(self._queue.decisions, case.item.id, case.hashes).last("check")
        return check.dimension if check and check.among == self._token else None

    def counts(self) -> dict[str, int]:
        checked = sum(self._label(case) is not None for case in self._cases)
        return {"checked": checked, "unchecked": len(self._cases) - checked}

    def get(self, place: str, query: Form) -> Response:
        if place and not place.isdecimal():
            return NOT_FOUND
        problem = self.file_problem()
        # Skipping the hard ones would flatter the labels.
        return self._page(min(int(place or len(self._cases)), self._first_open()), problem)

    def post(self, at: int, query: Form, form: Form) -> Response:
        if at >= len(self._cases):
            return refusal(HTTPStatus.BAD_REQUEST, "That is no item.")
        case, name = self._cases[at], form.get("dimension", "")
        try:
            if name not in self._queue.dimensions.names:
                raise RowError("bad_value", f"the release has no dimension {excerpt(name)}")
            self._queue.refresh()
            subject = {"id": case.item.id, "content_hash": case.hashes[0]}
            said = {"decision": "check", "dimension": name, "among": self._token}
            self._queue.decide(Decision.model_validate(subject | said))
        except (RowError, InputError, OSError) as error:
            return self._page(at, *not_saved(error))
        return redirect("./")

    def farewell(self) -> Response:
        return self._page(len(self._cases), self.file_problem(), finished=True)

    def file_problem(self) -> str | None:
        return self._queue.file_problem()

    def _first_open(self) -> int:
        open_ = (at for at, case in enumerate(self._cases) if self._label(case) is None)
        return next(open_, len(self._cases))

    def _page(
        self, at: int, problem: str | None, code: HTTPStatus = HTTPStatus.OK, finished: bool = False
    ) -> Response:
        case = self._cases[at] if at < len(self._cases) else None
        shown = case and self._queue.statuses[self._queue.places[case.item.id]].item
        return page(
            "review_check.html",
            code,
            queue=self._queue,
            counts=self.counts(),
            total=len(self._cases),
            at=at,
            problem=problem,
            finished=finished,
            layout=case and shown and lay_out(keyless(shown), self._queue.pictures(case)),
            given=case and self._label(case),
        )
