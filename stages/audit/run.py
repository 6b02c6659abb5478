"""What a check is, and running those that need no model to a verdict."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from ...schemas.audit import (
    CHECKS,
    Audit,
    AuditSettings,
    Finding,
    Flagged,
    Severity,
    ShortcutScores,
)
from ...schemas.item import Item
from ..results.matching import ItemIndex
from . import table_rules
from .dataset import Dataset, counted, flag

OnProgress = Callable[[str, int, int], None]


@dataclass
class AuditRun:
    dataset: Dataset
    settings: AuditSettings
    # The folder that the settings' paths are relative to.
    base: Path
    findings: list[Finding] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    shortcuts: list[ShortcutScores] = field(default_factory=list)
    # Knows every item that results may name, where that is more than the dataset's.
    index: Callable[[], ItemIndex] | None = None

    @property
    def rate(self) -> float:
        return self.settings.false_alarms

    def run(
        self,
        only: Iterable[str] = CHECKS,
        index: Callable[[], ItemIndex] | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        dataset, checks, self.index = self.dataset, dict(CHECKS.items()), index
        self.skipped = {name: why for name, check in checks.items() if (why := check.skip(self))}
        levels = self.settings.severity.items()
        self.skipped |= {name: "turned off" for name, level in levels if level == "off"}
        self.findings += [*dataset.findings, *table_rules.rejected_rows(dataset)]
        if not dataset.usable:
            found = {finding.check for finding in self.findings}
            idle = (name for name, check in checks.items() if check.find and name not in found)
            self.skipped = dict.fromkeys(idle, "no usable row") | self.skipped
        wanted = set(only) - self.skipped.keys() if dataset.usable else set()
        due = dict.fromkeys(own.find for name, own in checks.items() if own.find and name in wanted)
        early = {own.find for own in checks.values() if own.starts_early}
        started = {find: find(self) for find in due if find in early}
        for done, find in enumerate(due, 1):
            self.findings += started.pop(find) if find in early else find(self)
            if on_progress:
                on_progress("audit", done, len(due))

    def take_over(self, stored: Audit) -> None:
        """Keep what a build found with files or plug-ins that are not at hand now."""
        needs = {check for check, why in self.skipped.items() if why.startswith("needs")}
        suites = {Path(name).name for name in self.settings.suites}
        for finding in stored.findings:
            suite = finding.evidence.get("suite")
            if (
                finding.check in needs
                or finding.check not in CHECKS
                or (suite and suite not in suites)
            ):
                self.findings.append(finding)
        for check in needs.intersection(stored.checks):
            del self.skipped[check]

    def verdict(self) -> Audit:
        findings, order = [], [*CHECKS, *(finding.check for finding in self.findings)]
        for finding in self.findings:
            level = self.settings.severity.get(finding.check, finding.severity)
            if level != "off":
                findings.append(finding.model_copy(update={"severity": level}))
        findings.sort(key=lambda f: (f.severity != "error", order.index(f.check)))
        return Audit(
            passed=all(finding.severity != "error" for finding in findings),
            items=len(self.dataset.items),
            findings=findings,
            checks=[check for check in CHECKS if check not in self.skipped],
            skipped={check: self.skipped[check] for check in CHECKS if check in self.skipped},
            shortcuts=self.shortcuts,
        )


@dataclass(frozen=True)
class Check:
    # Checks that share one are run together. None, if its findings come from reading or a model.
    find: Callable[[AuditRun], Iterable[Finding]] | None = None
    # Why it does not apply, if it does not.
    skip: Callable[[AuditRun], str | bool] = lambda run: False
    # Whether it faults an item by itself, and not a whole set.
    droppable: bool = False
    # Whether `find` sets work going that runs beside the other checks.
    starts_early: bool = False


class ItemCheck:
    """A check that looks at one item at a time, and so can drop those that it faults."""

    name: ClassVar[str]
    # What the faulted items have, as in "3 items have ...", and what to do about it.
    problem: ClassVar[str] = "a fault"
    remedy: ClassVar[str] = ""
    severity: ClassVar[Severity] = "warning"

    def fault(self, item: Item) -> str | None:
        """What is wrong with it, if anything is."""
        raise NotImplementedError

    def as_check(self) -> Check:
        return Check(self._find, droppable=True)

    def _find(self, run: AuditRun) -> Iterator[Finding]:
        faults = ((item, self.fault(item)) for item in run.dataset.usable)
        if flagged := [flag(item, str(fault)) for item, fault in faults if fault]:
            yield self.finding(flagged)

    def finding(self, flagged: list[Flagged]) -> Finding:
        return Finding(
            check=self.name,
            severity=self.severity,
            message=f"{counted(flagged, 'item has', 'items have')} {self.problem}",
            remedy=self.remedy or f"Correct them, or build with `audit.drop: {self.name}`.",
            items=flagged,
        )
