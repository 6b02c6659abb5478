"""A source's settings that none of its rows has a use for, which shows that it was misread."""

from collections.abc import Iterator, Sequence

from ...schemas.idle_settings import Key
from ...schemas.item import Item
from ...schemas.recipe_file import refuse_idle
from ...schemas.source_recipe import ItemRules, Source


def require_effect(source: Source, items: Sequence[Item]) -> None:
    """A preset's own settings are for all of its dataset, of which this may be a part."""
    usual = Source.model_validate({"preset": source.preset, "path": "."}) if source.preset else None
    idle = {
        key: needs
        for key, needs in _idle(source, items)
        if not usual or getattr(source, key[0]) != getattr(usual, key[0])
    }
    refuse_idle(idle, f"source '{source.name}'")


def _idle(source: Source, items: Sequence[Item]) -> Iterator[tuple[Key, str]]:
    media = {medium.kind for item in items for medium in item.media}
    rows = {
        "media_root archives": (media, "a column of pictures or videos in `columns`"),
        "frames": ("video" in media, "a column of videos in `columns.video`"),
        "sheet": (any(".xls" in item.origin.lower() for item in items), "a workbook"),
        "records": (any("json" in item.origin.lower() for item in items), "a JSON file"),
    }
    for names, (used, needs) in rows.items():
        for name in names.split():
            if not used and getattr(source, name) != Source.model_fields[name].default:
                yield (name,), needs
    usable = [item for item in items if item.fate is None]
    yield from _idle_rules(source, usable, ())
    for part in source.parts:
        own = [item for item in usable if item.part == part.name]
        yield from _idle_rules(part, own, ("parts", part.name)) if own else ()


def _idle_rules(rules: ItemRules, items: Sequence[Item], place: Key) -> Iterator[tuple[Key, str]]:
    kinds = {item.answer_type for item in items}
    if all(item.answer is None for item in items):
        return
    # Every export's recipe says `letter`, and letters with no options have a warning of their own.
    if rules.answer_format not in (None, "letter") and "choice" not in kinds:
        yield (*place, "answer_format"), "a column of options in `columns.choices`"
    if rules.answer_type not in (None, "choice") and kinds == {"choice"}:
        yield (*place, "answer_type"), "rows that have no options"
    for name, value in rules.scoring or ():
        pointing = name == "coordinates" or (name == "metric" and "_in_" in str(value))
        if value is not None and (kind := "points" if pointing else "number") not in kinds:
            yield (*place, "scoring", name), f"answers of `answer_type: {kind}`"
