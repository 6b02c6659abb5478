"""How the votes agree with each other and with labels, and the labels that overrule them."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ...core.errors import InputError, RowError, suggestion
from ...schemas.dimensions import Agreement, Assignment, DimensionSet, LabelAgreement, Precision
from ...schemas.item import Item
from ..sources.fields import Fields
from ..sources.values import as_text, category_key


def person_labels(items: Sequence[Item], names: Sequence[str]) -> tuple[dict[str, str], list[Item]]:
    """By item id, the dimensions that people gave in review; and the items whose names lapsed."""
    spelt = {category_key(name): name for name in names} | {name: name for name in names}
    labels, lapsed = {}, []
    for item in items:
        if item.label is None:
            continue
        if name := spelt.get(item.label) or spelt.get(category_key(item.label)):
            labels[item.id] = name
        else:
            lapsed.append(item)
    return labels, lapsed


def honour_labels(
    items: Sequence[Item], names: Sequence[str], assignments: Mapping[str, Assignment]
) -> tuple[dict[str, Assignment], list[str]]:
    """The assignments with the dimensions that people gave, and a note on those that lapsed."""
    honoured, (labels, lapsed) = dict(assignments), person_labels(items, names)
    for item, name in labels.items():
        voted = assignments.get(item, Assignment(dimension=name))
        honoured[item] = voted.model_copy(update={"dimension": name, "confidence": 1.0})
    if not lapsed:
        return honoured, []
    return honoured, [
        f"{len(lapsed):,} labels given in review name no dimension and have lapsed, such as "
        f"'{lapsed[0].label}' on {lapsed[0].id}; give them again in `benchloom review`"
    ]


def read_labels(items: Sequence[Item], column: str) -> dict[str, str]:
    """By item id, for the items that have one."""
    labels, known = {}, set()
    for item in items:
        meta = json.loads(item.meta)
        known |= meta.keys()
        try:
            label = as_text(Fields(meta, set()).get(column), f"the label '{column}'")
        except RowError as error:
            raise InputError(f"`dimensions.labels`: {item.origin}: {error.detail}") from None
        if label:
            labels[item.id] = label
    if not labels:
        hint = suggestion(column, sorted(known)) if known else "Add it, or remove the key."
        raise InputError(f"`dimensions.labels`: no item has a value under '{column}'. {hint}")
    return labels


def voter_agreement(
    assignments: Mapping[str, Assignment], names: Sequence[str], first: int
) -> Agreement:
    """`names` tell votes from failures. Kappa is over the items that had the `first` voters."""
    valid, polls = set(names), Counter(tuple(a.votes) for a in assignments.values() if a.votes)
    cast = [([vote for vote in votes if vote in valid], n) for votes, n in polls.items()]
    whole = {v: v[:first] for v in polls if len(v) >= first and valid.issuperset(v[:first])}
    panels = [whole[votes] for votes in polls.elements() if votes in whole]
    return Agreement(
        items=polls.total(),
        votes=sum(n * len(votes) for votes, n in cast),
        unanimous=sum(n for votes, n in cast if len(set(votes)) == 1),
        ties=sum(assignment.tie for assignment in assignments.values()),
        unasked=len(assignments) - polls.total(),
        fleiss_kappa=fleiss_kappa(panels) if first > 1 and panels else None,
        fleiss_voters=first,
    )


def fleiss_kappa(panels: Sequence[Sequence[str]]) -> float | None:
    size, pairs, totals = len(panels[0]), 0, Counter[str]()
    for panel, items in Counter(map(tuple, panels)).items():
        for vote, count in Counter(panel).items():
            pairs += items * count * (count - 1)
            totals[vote] += items * count
    chance = sum(count**2 for count in totals.values()) / totals.total() ** 2
    return _beyond_chance(pairs / (len(panels) * size * (size - 1)), chance)


def _beyond_chance(observed: float, chance: float) -> float | None:
    return None if chance == 1 else round((observed - chance) / (1 - chance), 4)


def voters_choice(assignment: Assignment, names: Collection[str]) -> str:
    """Its dimension, unless a person overruled the votes in an earlier version."""
    if assignment.confidence not in (None, 1):
        return assignment.dimension
    counts = Counter(vote for vote in assignment.votes if vote in names)
    return max([assignment.dimension, *counts], key=counts.__getitem__)


def label_agreement(
    assignments: Mapping[str, Assignment],
    names: Sequence[str],
    column: str | None,
    labels: Mapping[str, str],
) -> LabelAgreement:
    from sklearn.metrics import normalized_mutual_info_score

    pairs = [
        (category_key(labels[i]), category_key(voters_choice(a, names)))
        for i, a in assignments.items()
        if i in labels
    ]
    keys, said = set(map(category_key, names)), set(map(category_key, labels.values()))
    compared = [pair for pair in pairs if pair[0] in keys]
    accuracy = kappa = None
    if compared:
        theirs, ours = (Counter(side) for side in zip(*compared, strict=True))
        accuracy = sum(label == dimension for label, dimension in compared) / len(compared)
        kappa = _beyond_chance(
            accuracy, sum(theirs[k] * ours[k] for k in ours) / len(compared) ** 2
        )
    return LabelAgreement(
        column=column,
        labelled=len(pairs),
        nmi=round(normalized_mutual_info_score(*zip(*pairs, strict=True)), 4) if pairs else 0,
        compared=len(compared),
        accuracy=accuracy and round(accuracy, 4),
        kappa=kappa,
        # A column that never names a dimension may have other words for it, and cannot judge it.
        precision=_precision(pairs, [n for n in names if not column or category_key(n) in said]),
    )


def _precision(pairs: Sequence[tuple[str, str]], names: Sequence[str]) -> dict[str, Precision]:
    from scipy.stats import binomtest

    given, right = Counter(ours for _, ours in pairs), Counter(a for a, b in pairs if a == b)
    found = {}
    for name, key in zip(names, map(category_key, names), strict=True):
        if given[key]:
            low, high = binomtest(right[key], given[key]).proportion_ci(method="wilson")
            found[name] = Precision(
                right=right[key], checked=given[key], low=round(low, 4), high=round(high, 4)
            )
    return found


def blind_labels(
    items: Sequence[Item], dimensions: DimensionSet
) -> tuple[dict[str, str], list[str]]:
    """By item id, those that were chosen from today's dimensions; and a note on the others."""
    checked, token = [item for item in items if item.checked], dimensions.token
    labels = {item.id: str(item.checked) for item in checked if item.checked_among == token}
    if lapsed := len(checked) - len(labels):
        return labels, [
            f"{lapsed:,} items were checked against other dimensions than today's, and no longer "
            "count; check again with `benchloom review --check`"
        ]
    return labels, []
