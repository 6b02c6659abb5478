"""How a result shows itself in a terminal or a notebook."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 30
_WARNINGS_SHOWN = 10
_WIDTH = 200


class Displayed:
    """A dataclass that has it needs `repr=False`."""

    def _headline(self) -> str:
        raise NotImplementedError

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _overview(self) -> list[dict[str, Any]]:
        return self._rows()

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._rows())

    def _notes(self) -> list[str]:
        return [*getattr(self, "errors", ()), *getattr(self, "warnings", ())]

    def __repr__(self) -> str:
        count = len(self._notes())
        notes = f"; {count:,} warning{'s' * (count > 1)}" * bool(count)
        return f"<{type(self).__name__} {_cell(self._headline())}{notes}>"

    def _repr_html_(self) -> str:
        from ..core.pages import render

        rows, notes = self._overview(), self._notes()
        columns = list({column: None for row in rows[:_ROWS_SHOWN] for column in row})
        return render(
            "notebook.html",
            headline=self._headline(),
            columns=columns,
            rows=[[_cell(row.get(column)) for column in columns] for row in rows[:_ROWS_SHOWN]],
            more_rows=len(rows) - _ROWS_SHOWN,
            notes=notes[:_WARNINGS_SHOWN],
            more_notes=len(notes) - _WARNINGS_SHOWN,
        )


def _cell(value: object) -> str:
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    text = "".join(c if c.isprintable() else " " for c in text[: _WIDTH + 1])
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."
