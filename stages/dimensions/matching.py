"""Which capabilities of the catalogue a dimension's name and definition stand for."""

from collections.abc import Sequence

import numpy as np

from ...schemas.dimensions import Dimension
from ..vectors import Vectors, unit
from .catalogue import Catalogue
from .corpus import Corpus, Evidence
from .teaching import catalogue_voters, description, items_like_definitions
from .word_vectors import word_vectors

# The likeness from which a definition stands for an entry.
_MATCH = 0.45
# A further entry joins if it has this share of the likeness of the definition's best.
_NEAR_BEST = 0.8
# In the same group as the best, this likeness is enough.
_SIBLING = 0.5
# What is added if all the items that are like a definition have one capability, and are many.
_POOL_WEIGHT, _FEW_ITEMS = 0.2, 5


def matched(
    dimensions: Sequence[Dimension], catalogue: Catalogue, corpus: Corpus, evidence: Evidence
) -> list[Dimension]:
    """Each with its `capabilities`. No capability goes to two, and a name beats a likeness."""
    named = {d.name: own for d in dimensions if (own := catalogue.named(d.name))}
    # The narrower entry wins, where a group and one of its capabilities are both named.
    owners = {c: name for name in sorted(named, key=lambda n: -len(named[n])) for c in named[name]}
    # A group's name says where it ends, but a definition may reach beyond one capability's.
    rest = [d for d in dimensions if len(named.get(d.name, ())) < 2]
    if rest and catalogue.capabilities and evidence.encode:
        # A vague name, such as "functional reasoning", can hide a clear definition.
        forms = (list(map(description, rest)), [d.definition for d in rest])
        likeness = np.mean([_likeness(texts, catalogue, evidence) for texts in forms], axis=0)
        alike = items_like_definitions(corpus, dimensions, evidence)
        voters = catalogue_voters(catalogue, evidence, corpus.meaning.shape[1])
        chances = voters.chances(corpus, {})[0, :, :-1]
        for own, dimension in zip(likeness, rest, strict=True):
            rows = alike[dimension.name]
            own += _POOL_WEIGHT * chances[rows].sum(axis=0) / (len(rows) + _FEW_ITEMS)
        ranked = -np.sort(-likeness, axis=1)
        close = likeness >= np.maximum(_MATCH, _NEAR_BEST * ranked[:, :1])
        groups = np.array([entry.group for entry in catalogue.capabilities.values()])
        close |= (likeness >= _SIBLING) & (groups == groups[likeness.argmax(axis=1), None])
        # Of two definitions, the one that is like little else has the better claim.
        claims = np.where(close, 2 * likeness - ranked[:, :3].mean(axis=1, keepdims=True), -np.inf)
        for at, capability in enumerate(catalogue.capabilities):
            if close[:, at].any():
                owners.setdefault(capability, rest[claims[:, at].argmax()].name)
    return [
        d.model_copy(update={"capabilities": [c for c, name in owners.items() if name == d.name]})
        for d in dimensions
    ]


def _likeness(texts: Sequence[str], catalogue: Catalogue, evidence: Evidence) -> Vectors:
    """By text and capability: to its description and examples, or to its group's."""
    assert evidence.encode
    entries, described = list(catalogue.descriptions), list(catalogue.descriptions.values())
    vectors, (wording, words) = evidence.encode(texts), word_vectors(described)
    by_words = (words(texts) @ wording.T).toarray()
    by_meaning = vectors @ evidence.encode(described).T
    examples = [
        evidence.encode([form for forms in own for form in forms]).mean(axis=0)
        for own in catalogue.examples.values()
    ]
    by_examples = vectors @ unit(np.stack(examples)).T
    own = [entries.index(name) for name in catalogue.capabilities]
    group = [entries.index(str(entry.group)) for entry in catalogue.capabilities.values()]
    defined = by_meaning + 0.3 * by_words
    return np.asarray((np.maximum(defined[:, own], defined[:, group]) + by_examples) / 2)
