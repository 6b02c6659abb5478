"""Run the checks that need no model, and give the verdict."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...core.storage.store import fetched
from ...schemas.audit import CHECKS, Audit, AuditSettings, Finding
from ..results.matching import ItemIndex
from . import biases, media, past_results, repeats, shortcut, table_rules, wording
from .contamination import contamination
from .dataset import Dataset
from .licences import licences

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

    def run(
        self,
        only: Collection[str] = CHECKS,
        index: Callable[[], ItemIndex] | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        """`index` knows every item that results may name, where that is more than the dataset's."""
        dataset, settings = self.dataset, self.settings
        self.skipped = self._inapplicable()
        self.findings += [*dataset.findings, *table_rules.rejected_rows(dataset)]
        rate, suites = settings.false_alarms, [fetched(self.base, name) for name in settings.suites]
        steps: dict[tuple[str, ...], Callable[[], Iterable[Finding]]] = {
            ("schema", "duplicate_id"): lambda: table_rules.table_rules(dataset, suites),
            ("suspect_key", "no_discrimination"): lambda: past_results.judged_by_results(
                dataset, settings, self.base, index, self.skipped, self.notes
            ),
            ("missing_media",): lambda: media.missing_media(dataset),
            ("broken_media",): lambda: media.broken_media(dataset),
            ("conflicting_answers",): lambda: repeats.conflicting_answers(dataset),
            ("split_leak",): lambda: repeats.split_leak(dataset),
            ("duplicate",): lambda: repeats.duplicate(dataset),
            ("repeated_choices",): lambda: wording.repeated_choices(dataset),
            ("answer_in_question",): lambda: wording.answer_in_question(dataset, rate),
            ("position_bias",): lambda: biases.position_bias(dataset, rate),
            ("length_bias",): lambda: biases.length_bias(dataset, rate),
            ("imbalance",): lambda: biases.imbalance(dataset, rate),
            ("text_shortcut",): lambda: shortcut.text_shortcut(dataset, rate),
            ("license",): lambda: licences(dataset),
            ("contamination",): lambda: contamination(
                dataset, settings.against, self.base, self.notes
            ),
        }
        if not dataset.usable:
            idle = {check for checks in steps for check in checks} | {"answer_not_in_choices"}
            idle -= {finding.check for finding in self.findings}
            self.skipped = dict.fromkeys(idle, "no usable row") | self.skipped
        wanted = set(only) - self.skipped.keys() if dataset.usable else set()
        due = [step for checks, step in steps.items() if wanted.intersection(checks)]
        for done, step in enumerate(due, 1):
            self.findings += step()
            if on_progress:
                on_progress("audit", done, len(due))

    def _inapplicable(self) -> dict[str, str]:
        dataset, settings = self.dataset, self.settings
        has_options = any(item.choices for item in dataset.keyed)
        splits = len(set(dataset.splits.values())) + bool(dataset.taught)
        reasons = {
            "checksum": not dataset.is_release and "not a release",
            "split_leak": splits < 2 and "fewer than two splits",
            "position_bias": not has_options and "no keyed options",
            "length_bias": not has_options and "no keyed options",
            "text_shortcut": not shortcut.testable_sources(dataset)
            and f"no source has {shortcut.FEWEST_ITEMS} keyed items",
            "contamination": not settings.against and "needs a training set",
            "answerable_blind": "needs a model",
            "suspect_key": not settings.results and "needs results",
            "no_discrimination": not settings.results and "needs results",
        }
        off = {check: "turned off" for check, level in settings.severity.items() if level == "off"}
        return {check: reason for check, reason in reasons.items() if reason} | off

    def take_over(self, stored: Audit) -> None:
        """Keep what a build found with files that are not at hand now."""
        needs = {check for check, why in self.skipped.items() if why.startswith("needs")}
        suites = {Path(name).name for name in self.settings.suites}
        for finding in stored.findings:
            release = finding.evidence.get("suite")
            if finding.check in needs or (release and release not in suites):
                self.findings.append(finding)
        for check in needs.intersection(stored.checks):
            del self.skipped[check]

    def verdict(self) -> Audit:
        findings, order = [], list(CHECKS)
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
        )
