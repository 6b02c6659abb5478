"""The capabilities that key-less labelling knows: the standard ones, and a user's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeVar

from ...core.errors import InputError, suggestion
from ...core.hashing import digest
from ...schemas.catalogue import Capability, CatalogueFile, Group
from ...schemas.dimensions import OTHER
from ...schemas.recipe_file import read_yaml, validated
from ..sources.values import category_key

_LIBRARY = Path(__file__).with_name("library")
_SLOT = re.compile(r"<(\w+)>")
# The forms that are made of an example with slots.
_FILLS = 3
# Training takes time with the cube of their number.
MOST_EXAMPLES = 6000

G = TypeVar("G", bound=Group)


@dataclass(frozen=True)
class Catalogue:
    """Every capability has a definition and a group. One that names none is its own group."""

    groups: Mapping[str, Group]
    capabilities: Mapping[str, Capability]
    fillers: Mapping[str, Sequence[str]]

    def members(self, group: str) -> list[str]:
        return [name for name, own in self.capabilities.items() if own.group == group]

    def forms(self, example: str) -> list[str]:
        """With its slots filled. Angle brackets around any other word are plain text."""

        def fill(number: int, slot: re.Match[str]) -> str:
            words = self.fillers.get(slot[1]) or [slot[0]]
            return words[int(digest(example, number, slot.start())[:8], 16) % len(words)]

        made = (_SLOT.sub(partial(fill, number), example) for number in range(_FILLS))
        return list(dict.fromkeys(made))

    @cached_property
    def examples(self) -> dict[str, list[list[str]]]:
        """By capability, the forms of each example."""
        return {n: list(map(self.forms, own.examples)) for n, own in self.capabilities.items()}

    @cached_property
    def descriptions(self) -> dict[str, str]:
        entries = {**self.groups, **self.capabilities}
        return {name: f"{name}: {own.definition}" for name, own in entries.items()}

    @property
    def texts(self) -> list[str]:
        """All that has to be encoded."""
        forms = (form for own in self.examples.values() for forms in own for form in forms)
        return [*forms, *self.descriptions.values()]

    @cached_property
    def digest(self) -> str:
        entries = [*self.groups.items(), *self.capabilities.items()]
        return digest([(name, own.model_dump()) for name, own in entries], self.examples)

    def named(self, name: str) -> list[str]:
        """The capabilities of the entry that has this name or alias."""

        def answers_to(own: str, entry: Group) -> bool:
            return category_key(name) in map(category_key, (own, *entry.aliases))

        return [own for own, entry in self.capabilities.items() if answers_to(own, entry)] or [
            member
            for own, entry in self.groups.items()
            if answers_to(own, entry)
            for member in self.members(own)
        ]


def load_catalogue(paths: Sequence[Path | None]) -> Catalogue:
    """None stands for the standard one. A later file adds to the entries of earlier ones."""
    if list(paths) == [None]:
        return _standard()
    return _joined([own for path in paths for own in ([path] if path else _standard_files())])


def _standard_files() -> list[Path]:
    return sorted(_LIBRARY.glob("*.yaml"))


@cache
def _standard() -> Catalogue:
    return _joined(_standard_files())


def _read(path: Path) -> CatalogueFile:
    if not path.is_file():
        raise InputError(
            f"`dimensions.catalogue`: {path} is not a file. Name a YAML file, or `standard`."
        )
    data = read_yaml(path)
    if not isinstance(data, dict):
        raise InputError(f"{path}: not a catalogue. List its entries under `capabilities`.")
    return validated(CatalogueFile, data, (), path)


def _joined(paths: Sequence[Path]) -> Catalogue:
    groups: dict[str, Group] = {}
    capabilities: dict[str, Capability] = {}
    fillers: dict[str, list[str]] = {}
    for path in paths:
        file = _read(path)
        for name, words in file.fillers.items():
            fillers[name] = [*fillers.get(name, ()), *words]
        for name, group in file.groups.items():
            _add(groups, name, group, path)
        for name, entry in file.capabilities.items():
            if entry.group:
                entry = entry.model_copy(update={"group": _group(groups, entry.group, name, path)})
            if not capabilities[_add(capabilities, name, entry, path)].examples:
                raise InputError(f"{path}: '{name}' has no `examples`. Write ten or more.")
    for name, entry in capabilities.items():
        if entry.group is None:
            own = _spelt(groups, name)
            groups.setdefault(own, Group(definition=entry.definition))
            capabilities[name] = entry.model_copy(update={"group": own})
    catalogue = Catalogue(groups, capabilities, fillers)
    if (count := len(catalogue.texts)) > MOST_EXAMPLES:
        raise InputError(
            f"{paths[-1]}: the catalogue has {count:,} examples with their filled forms, and "
            f"the limit is {MOST_EXAMPLES:,}. Keep the most varied ones."
        )
    return catalogue


def _spelt(entries: Mapping[str, Group], name: str) -> str:
    return next((own for own in entries if category_key(own) == category_key(name)), name)


def _group(groups: Mapping[str, Group], written: str, capability: str, path: Path) -> str:
    if (name := _spelt(groups, written)) not in groups:
        raise InputError(
            f"{path}: '{capability}' is in the group '{name}', which is not under `groups`. "
            + (suggestion(name, groups) if groups else "Define it there.")
        )
    return name


def _add(entries: dict[str, G], written: str, entry: G, path: Path) -> str:
    name = _spelt(entries, written)
    if name.casefold() == OTHER.casefold():
        raise InputError(f"{path}: '{name}' is where doubtful items go. Choose another name.")
    if old := entries.get(name):
        changes = {key: value for key, value in entry if value}
        longer = {key: [*getattr(old, key), *v] for key, v in changes.items() if type(v) is list}
        entry = old.model_copy(update=changes | longer)
    if not entry.definition:
        raise InputError(f"{path}: '{name}' has no `definition`. Write one sentence.")
    entries[name] = entry
    return name
