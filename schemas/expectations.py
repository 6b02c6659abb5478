"""The Great Expectations suites: those that every release must pass, and the audit's."""

from collections.abc import Sequence
from typing import Any

from .item import Fate
from .kinds import answer_types


def _rule(kind: Any, description: str, check: str = "schema", **arguments: Any) -> Any:
    return kind(meta={"rule": description, "check": check}, **arguments)


def _row_expectations() -> list[Any]:
    import great_expectations.expectations as gxe

    in_set, lengths = gxe.ExpectColumnValuesToBeInSet, gxe.ExpectColumnValueLengthsToBeBetween
    types = answer_types()
    return [
        _rule(lengths, "no question is empty", column="question", min_value=1),
        _rule(in_set, "answer types are known", column="answer_type", value_set=types),
        _rule(in_set, "picture markers have pictures", column="markers_fit", value_set=[True]),
    ]


def audit_expectations() -> list[Any]:
    """For the table that `stages.audit.table_rules` makes of any dataset."""
    import great_expectations.expectations as gxe

    unique = gxe.ExpectColumnValuesToBeUnique
    return [
        *_row_expectations(),
        _rule(unique, "ids are unique", "duplicate_id", column="unique_name"),
    ]


def item_expectations(kept: int, dimensions: Sequence[str]) -> list[Any]:
    """For the item table with four added columns: see `stages.validate`."""
    import great_expectations.expectations as gxe

    in_set, between = gxe.ExpectColumnValuesToBeInSet, gxe.ExpectColumnValuesToBeBetween
    required = ("id", "source", "content_hash", "question", "dimension", "group", "weight")
    return [
        _rule(gxe.ExpectTableRowCountToEqual, "there is a row for each kept item", value=kept),
        *(
            _rule(gxe.ExpectColumnValuesToNotBeNull, f"every row has its {c}", column=c)
            for c in required
        ),
        _rule(gxe.ExpectColumnValuesToBeUnique, "ids are unique", column="id"),
        _rule(gxe.ExpectColumnValuesToBeUnique, "no content is repeated", column="content"),
        *_row_expectations(),
        _rule(in_set, "dimensions are defined", column="dimension", value_set=list(dimensions)),
        _rule(in_set, "answers are among the options", column="answer_fits", value_set=[True]),
        _rule(between, "weights are at least 1", column="weight", min_value=1),
        _rule(between, "no group crosses splits", column="splits_of_group", max_value=1),
    ]


def ledger_expectations(items_read: int) -> list[Any]:
    """For the ledger with two added columns: see `stages.validate`."""
    import great_expectations.expectations as gxe

    in_set = gxe.ExpectColumnValuesToBeInSet
    return [
        _rule(gxe.ExpectTableRowCountToEqual, "the ledger has every item read", value=items_read),
        _rule(gxe.ExpectColumnValuesToBeUnique, "ledger ids are unique", column="id"),
        _rule(gxe.ExpectColumnValuesToNotBeNull, "every item has a fate", column="fate"),
        _rule(in_set, "fates are known", column="fate", value_set=[fate.value for fate in Fate]),
        _rule(in_set, "every drop has a reason", column="explained", value_set=[True]),
        _rule(
            in_set, "every duplicate's twin is in the pool", column="twin_stayed", value_set=[True]
        ),
    ]
