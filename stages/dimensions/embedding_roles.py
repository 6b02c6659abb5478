"""The Proposer, Assigner and Reviewer, worked from the catalogue with no language model."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from ...core.hashing import digest
from ...schemas.dimensions import OTHER, Dimension, Finding, Round
from ...schemas.recipe import Dimensions
from ..vectors import Indices, Vectors, unit
from .catalogue import Catalogue
from .corpus import Corpus, Evidence
from .discovery import Namer, clusters
from .keyless import LEAST_CONFIDENCE, calibrated
from .loop import Trial
from .teaching import catalogue_voters

# A dimension needs this share of the pool in items that are clearly its own. However large the
# pool, the second number of them are a rare skill worth keeping; a small pool needs the third.
_SUPPORT_SHARE, _ENOUGH_ITEMS, _FEWEST_ITEMS = 0.01, 100, 4
_CLEAR = 0.6
# A group that holds more of the pool than this is split into its capabilities.
_OVERSIZED = 1 / 3
# A group goes under the name of a capability that has this share of it.
_DOMINANT = 0.9
# Two capabilities are merged if this share of the smaller one's chances are shared with the other.
_CONFUSED = 0.5
# Two discovered dimensions overlap when their centres, seen from the pool's mean, have this cosine.
_OVERLAP = 0.35
# Their plain embeddings must agree too: from a lopsided pool's mean, all rare skills look alike.
_RELATED = 0.5
# The halves of a skill that fills the pool lie on opposite sides of its mean, but are this alike.
_ALIKE = 0.85
_UNCOVERED_EXAMPLES = 5


class EmbeddingRoles:
    """One object plays all three roles, which share one reading of the pool."""

    def __init__(
        self,
        corpus: Corpus,
        catalogue: Catalogue,
        evidence: Evidence,
        settings: Dimensions,
        seed: int,
    ) -> None:
        self._corpus, self._catalogue, self._seed = corpus, catalogue, seed
        self._most = settings.max_dimensions
        voters = catalogue_voters(catalogue, evidence, corpus.meaning.shape[1])
        self._chances = voters.chances(corpus, {})[0]
        self._column = {name: at for at, name in enumerate(catalogue.capabilities)}
        self._strays = np.flatnonzero(self._chances.argmax(axis=1) == len(self._column))
        size = int(corpus.weights.sum())
        fewest = min(_FEWEST_ITEMS, math.ceil(size / 10))
        self._needed = min(_ENOUGH_ITEMS, max(fewest, math.ceil(_SUPPORT_SHARE * size)))
        # The rows of each discovered dimension.
        self.members: dict[str, Indices] = {}
        self._placed = np.zeros(len(corpus.texts), bool)

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self._corpus)

    def propose(self, memory: Sequence[Round]) -> list[Dimension]:
        """The groups that the pool has and clusters of the rest; later, act on the critique."""
        if not memory:
            return self._first_proposal()
        last = memory[-1]
        by_name = {d.name: d.model_copy(update={"replaces": []}) for d in last.dimensions}
        for finding in (own for own in last.findings if own.action != "uncovered"):
            before = [by_name.pop(name) for name in finding.dimensions]
            after = []
            if finding.action == "split":
                after = self._parts(before[0], self._most - len(by_name))
            elif finding.action == "merge":
                after = [self._merged(before, by_name)]
            by_name |= {
                d.name: d.model_copy(update={"replaces": finding.dimensions}) for d in after
            }
        return list(by_name.values())

    def _first_proposal(self) -> list[Dimension]:
        found = [self._of_group(name) for name in self._catalogue.groups]
        taken = {d.name: d for d in found if self._size(d)}
        if len(self._strays):
            # The square-root rule of thumb; it errs high, and the Reviewer merges.
            count = min(self._most, int((len(self._strays) / 2) ** 0.5))
            count = min(count, int(self._corpus.weights[self._strays].sum()) // (2 * self._needed))
            for rows in clusters(self._corpus, self._strays, count, self._seed):
                dimension = self._discovered(rows, taken)
                taken[dimension.name] = dimension
        # Even a pool that is doubtful throughout has a likeliest group.
        ranked = sorted(taken.values() or found, key=lambda d: (-self._size(d), -self._mass(d)))
        return ranked[: self._most if taken else 1]

    def _of_group(self, group: str) -> Dimension:
        members = self._catalogue.members(group)
        definition = str(self._catalogue.groups[group].definition)
        whole = Dimension(name=group, definition=definition, capabilities=members)
        for part in map(self._of_capability, members):
            if self._mass(part) >= _DOMINANT * self._mass(whole) and len(members) > 1:
                return part
        return whole

    def _of_capability(self, name: str) -> Dimension:
        definition = str(self._catalogue.capabilities[name].definition)
        return Dimension(name=name, definition=definition, capabilities=[name])

    def _discovered(self, rows: Indices, taken: dict[str, Dimension]) -> Dimension:
        """Clusters that earn one name are one dimension."""
        dimension = self._namer.describe(rows)
        if dimension.name.casefold() in map(str.casefold, self._catalogue.descriptions):
            dimension.name += " (further kinds)"
        same = (name for name in taken if name.casefold() == dimension.name.casefold())
        if name := next(same, None):
            dimension, rows = taken[name], np.union1d(rows, self.members[name])
        self.members[dimension.name] = rows
        return dimension

    def _parts(self, dimension: Dimension, room: int) -> list[Dimension]:
        parts = sorted(map(self._of_capability, dimension.capabilities), key=self._size)[::-1]
        return [part for part in parts if self._size(part) >= self._needed][:room]

    def _merged(self, pair: list[Dimension], taken: dict[str, Dimension]) -> Dimension:
        first, second = pair
        if not first.capabilities:
            return self._discovered(np.union1d(*(self.members[d.name] for d in pair)), taken)
        return Dimension(
            name=f"{first.name} and {second.name[0].lower()}{second.name[1:]}",
            definition=f"{first.definition} {second.definition}",
            capabilities=first.capabilities + second.capabilities,
        )

    def _chance(self, dimension: Dimension) -> Vectors:
        """For each row, that it belongs there."""
        if dimension.capabilities:
            columns = [self._column[name] for name in dimension.capabilities]
            return np.asarray(self._chances[:, columns].sum(axis=1), np.float32)
        chance = np.zeros(len(self._chances), np.float32)
        chance[self.members[dimension.name]] = 1
        return chance

    def _mass(self, dimension: Dimension) -> float:
        return float(self._corpus.weights @ self._chance(dimension))

    def _size(self, dimension: Dimension) -> int:
        """The items that are clearly its own."""
        return int(self._corpus.weights @ (self._chance(dimension) >= _CLEAR))

    def try_out(self, dimensions: Sequence[Dimension]) -> Trial:
        chances = np.stack([self._chance(dimension) for dimension in dimensions], axis=1)
        rest = (1 - chances.sum(axis=1)).clip(0)
        chances = calibrated(np.column_stack([chances, rest]))
        doubtful = chances.max(axis=1) < LEAST_CONFIDENCE
        winners = np.where(doubtful, len(dimensions), chances.argmax(axis=1))
        self._placed = winners < len(dimensions)
        counts = np.bincount(winners, self._corpus.weights, len(dimensions) + 1).astype(int)
        names = [*(dimension.name for dimension in dimensions), OTHER]
        ties = int(self._corpus.weights @ doubtful)
        return Trial(dict(zip(names, counts.tolist(), strict=True)), ties)

    def review(
        self, dimensions: Sequence[Dimension], trial: Trial, memory: Sequence[Round]
    ) -> list[Finding]:
        findings = self._overlaps(dimensions)
        busy = {name for finding in findings for name in finding.dimensions}
        free = sorted((d for d in dimensions if d.name not in busy), key=self._size)[::-1]
        # The largest stays whatever its size, so that there is a dimension.
        for dimension in free[not busy :]:
            if (size := self._size(dimension)) < self._needed:
                evidence = f"only {size:,} items are clearly its own, and it needs {self._needed:,}"
                findings.append(
                    Finding(action="drop", dimensions=[dimension.name], evidence=evidence)
                )
        # Once the weak ones are gone, it is known how much room there is.
        findings = findings or self._splits(free, trial)
        if trial.counts[OTHER]:
            texts = (self._corpus.texts[row] for row in np.flatnonzero(~self._placed))
            examples = [text[:200] for text in sorted(filter(None, texts), key=digest)]
            findings.append(
                Finding(
                    action="uncovered",
                    dimensions=[],
                    evidence=f"{trial.counts[OTHER]:,} items fit no dimension",
                    examples=examples[:_UNCOVERED_EXAMPLES],
                )
            )
        return findings

    def _splits(self, dimensions: Sequence[Dimension], trial: Trial) -> list[Finding]:
        """Only of a group, so that what a merge joined is not split again."""
        for dimension in (d for d in dimensions if d.name in self._catalogue.groups):
            share = trial.counts[dimension.name] / sum(trial.counts.values())
            parts = self._parts(dimension, self._most - len(dimensions) + 1)
            if share > _OVERSIZED and len(parts) > 1:
                evidence = f"it holds {share:.0%} of the pool, with enough of {len(parts)} skills"
                return [Finding(action="split", dimensions=[dimension.name], evidence=evidence)]
        return []

    def _overlaps(self, dimensions: Sequence[Dimension]) -> list[Finding]:
        judged = [(self._overlap(*pair), pair) for pair in combinations(dimensions, 2)]
        findings, busy = [], set[str]()
        for (_, evidence), pair in sorted(judged, key=lambda own: -own[0][0]):
            names = [dimension.name for dimension in pair]
            if evidence and busy.isdisjoint(names):
                findings.append(Finding(action="merge", dimensions=names, evidence=evidence))
                busy.update(names)
        return findings

    def _overlap(self, first: Dimension, second: Dimension) -> tuple[float, str]:
        """How much, and the evidence if that calls for a merge."""
        known = self._catalogue.capabilities
        if first.name in known and second.name in known:
            one, other = self._chance(first), self._chance(second)
            share = float(np.minimum(one, other).sum() / min(one.sum(), other.sum()))
            merge = share >= _CONFUSED and known[first.name].group == known[second.name].group
            return share, f"voters are torn between them on {share:.0%} of the smaller" * merge
        if first.capabilities or second.capabilities:
            return 0, ""
        rows = [self.members[dimension.name] for dimension in (first, second)]
        contrast, meaning = (
            float(np.dot(*unit(np.stack([view[own].mean(axis=0) for own in rows]))))
            for view in (self._corpus.directions, self._corpus.embeddings)
        )
        merge = meaning >= _ALIKE or (contrast >= _OVERLAP and meaning >= _RELATED)
        return meaning, f"their mean embeddings have cosine {meaning:.2f}" * merge
