"""Tables of named things, such as checks and formats. Plug-ins add to them."""

from collections.abc import Iterator, Mapping
from functools import partial
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

from . import plugins
from .errors import InputError, suggestion

T = TypeVar("T")


def resolved(place: str) -> Any:
    module, _, attribute = place.partition(":")
    return getattr(import_module(f"..{module}", __package__), attribute)


class Registry(Generic[T]):
    """An entry may be written as "layer.module:Name", and is then imported on first use."""

    def __init__(self, what: str, entries: Mapping[str, T | str], is_open: bool = False) -> None:
        self.what, self._entries, self._is_open = what, dict(entries), is_open
        # By name, the module that added it.
        self._added: dict[str, str] = {}
        self._changes = 0

    def add(self, name: str, entry: T, module: str) -> None:
        """A module may replace only what it has added itself, as when a cell is run again."""
        if name in self._entries and self._added.get(name) != module:
            raise InputError(f"there is a {self.what} named '{name}' already. Rename yours.")
        self._entries[name], self._added[name] = entry, module
        self._changes += 1
        plugins.note_entry(module, partial(self._remove, name))

    def _remove(self, name: str) -> None:
        if self._added.pop(name, None):
            del self._entries[name]
            self._changes += 1

    @property
    def version(self) -> int:
        """Changes with the entries, for what is derived from them."""
        if self._is_open:
            plugins.load_installed()
        return self._changes

    def __iter__(self) -> Iterator[str]:
        if self._is_open:
            plugins.load_installed()
        return iter(list(self._entries))

    def __getitem__(self, name: str) -> T:
        try:
            entry = self._entries[self.known(name)]
        except ValueError as error:
            raise InputError(str(error)) from None
        if isinstance(entry, str):
            entry = self._entries[name] = cast(T, resolved(entry))
        return entry

    def get(self, name: str, default: T) -> T:
        return self[name] if name in self else default  # noqa: SIM401

    def values(self) -> list[T]:
        return [self[name] for name in self]

    def items(self) -> list[tuple[str, T]]:
        return [(name, self[name]) for name in self]

    def known(self, name: str) -> str:
        """For a validator, and so it raises `ValueError`."""
        if name not in self:
            more = " One of a plug-in needs its --plugin." * self._is_open
            raise ValueError(f"no {self.what} is named '{name}'. {suggestion(name, self)}{more}")
        return name
