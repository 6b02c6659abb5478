"""Tables of named things, such as checks and formats. Plug-ins add to them."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar, cast

from .errors import InputError, suggestion

T = TypeVar("T")


class Registry(Generic[T]):
    """An entry may be written as "layer.module:Name", and is then imported on first use."""

    def __init__(self, what: str, entries: Mapping[str, T | str]) -> None:
        self.what, self._entries = what, dict(entries)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._entries))

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, name: str) -> T:
        try:
            entry = self._entries[self.known(name)]
        except ValueError as error:
            raise InputError(str(error)) from None
        if isinstance(entry, str):
            module, _, attribute = entry.partition(":")
            found = getattr(import_module(f"..{module}", __package__), attribute)
            entry = self._entries[name] = cast(T, found)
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
            raise ValueError(f"no {self.what} is named '{name}'. {suggestion(name, self)}")
        return name
