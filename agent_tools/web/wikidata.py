"""Structured knowledge, from Wikidata's Action API."""

from typing import Any

from .answers import RESULTS, statements
from .services import Service

_IDS_A_REQUEST = 50
_PROPERTIES = 60
# Of one property: among others, and when it is the one asked for.
_VALUES = 3
_VALUES_ASKED_FOR = 50
_PERIODS = {8: "decade", 7: "century", 6: "millennium"}
_DAY, _YEAR = 11, 9
_JULIAN = "Q1985786"

# A value as text, and the id of the entity whose label follows it.
_Value = tuple[str, str | None]


def knowledge(service: Service, entity: str, wanted: str | None) -> str:
    with service.reading():
        found = _search(service, entity, "item")
        if not found:
            return "Nothing is known by that name."
        id_ = found[0]["id"]
        claims = _entities(service, [id_], "claims")[id_].get("claims") or {}
        near = _search(service, wanted, "property") if wanted else []
        values = {own["id"]: _values(claims.get(own["id"], []))[:_VALUES_ASKED_FOR] for own in near}
        if not any(values.values()):
            values = {
                name: _values(own)[:_VALUES]
                for name, own in claims.items()
                if own[0]["mainsnak"].get("datatype") not in ("external-id", "commonsMedia")
            }
        shown = [(name, own) for name, own in values.items() if own][:_PROPERTIES]
        ids = [name for name, _ in shown] + [id_ for _, own in shown for _, id_ in own if id_]
        labels = _labels(service, list(dict.fromkeys(ids)))
        lines = [
            (labels[name], "; ".join(f"{text} {labels.get(id_, '')}".strip() for text, id_ in own))
            for name, own in shown
        ]
        others = "; ".join(map(_name, found[1:]))
        return statements(_name(found[0]), lines) + (f"\n\nSimilar names: {others}" * bool(others))


def _ask(service: Service, action: str, **parameters: Any) -> Any:
    return service.get("/w/api.php", action=action, format="json", **parameters)


def _search(service: Service, text: str, kind: str) -> Any:
    """An id such as Q42 finds its entity too."""
    reply = _ask(service, "wbsearchentities", search=text, language="en", type=kind, limit=RESULTS)
    return reply["search"]


def _entities(service: Service, ids: list[str], parts: str) -> Any:
    asked = {"ids": "|".join(ids), "props": parts, "languages": "en", "languagefallback": 1}
    return _ask(service, "wbgetentities", **asked)["entities"]


def _labels(service: Service, ids: list[str]) -> dict[str | None, str]:
    labels: dict[str | None, str] = {id_: id_ for id_ in ids}
    for start in range(0, len(ids), _IDS_A_REQUEST):
        for id_, own in _entities(service, ids[start : start + _IDS_A_REQUEST], "labels").items():
            if "en" in (own.get("labels") or {}):
                labels[id_] = own["labels"]["en"]["value"]
    return labels


def _name(found: dict[str, Any]) -> str:
    about = ", ".join(filter(None, [found["id"], found.get("description")]))
    return f"{found.get('label', '')} ({about})".strip()


def _values(claims: list[dict[str, Any]]) -> list[_Value]:
    """Those of the best rank, as Wikidata's own queries give."""
    preferred, normal = ([c for c in claims if c["rank"] == r] for r in ("preferred", "normal"))
    return [_value(claim["mainsnak"]) for claim in preferred or normal]


def _value(snak: dict[str, Any]) -> _Value:
    if snak["snaktype"] != "value":
        return "none" if snak["snaktype"] == "novalue" else "unknown", None
    value = snak["datavalue"]["value"]
    match snak["datavalue"]["type"]:
        case "wikibase-entityid":
            return "", value["id"]
        case "quantity":
            unit = None if value["unit"] == "1" else value["unit"].rpartition("/")[2]
            return value["amount"].removeprefix("+"), unit
        case "time":
            return _date(value), None
        case "monolingualtext":
            return value["text"], None
        case "globecoordinate":
            return f"{value['latitude']}, {value['longitude']}", None
    return str(value), None


def _date(value: dict[str, Any]) -> str:
    """No more of it than is known: a year may be stored as its first of January."""
    precision = value["precision"]
    year, *rest = value["time"][1:].partition("T")[0].split("-")
    date = "-".join([str(int(year)), *rest[: max(0, precision - _YEAR)]])
    if value["time"].startswith("-"):
        date += " BCE"
    if precision < _YEAR:
        return (
            f"{date} (to the {_PERIODS[precision]})" if precision in _PERIODS else f"about {date}"
        )
    julian = precision >= _DAY and value["calendarmodel"].endswith(_JULIAN)
    return f"{date} (Julian)" if julian else date
