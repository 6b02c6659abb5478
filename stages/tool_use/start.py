"""Gather what a recipe gives: the bank, the procedures and the pictures of tools."""

from collections import Counter
from pathlib import Path

from ...core.errors import InputError, suggestion
from ...core.hashing import digest, file_digest
from ...core.spelling import loose
from ...schemas.tool_use.names import hinted_at
from ...schemas.tool_use.recipe import DRAWINGS, Tools
from .bank import Bank, Tool
from .bank_files import Lists
from .procedures import Procedure, procedures_file, read_procedures
from .progress import Progress
from .tool_pictures import ToolPictures, read_tool_pictures


def gather(settings: Tools, base: Path) -> Progress:
    lists = Lists()
    for written in settings.bank:
        lists.read(written, base)
    procedures: list[Procedure] = []
    if settings.procedures:
        path = procedures_file(settings.procedures, base)
        procedures = read_procedures(path)
        lists.inputs[path.name] = file_digest(path)
    known = sorted({t for own in lists.tools for t in own.trades} | {p.trade for p in procedures})
    spelling = {loose(trade): trade for trade in reversed(known)}
    for tool in lists.tools:
        tool.trades = [spelling[loose(trade)] for trade in tool.trades]
    procedures = [p.model_copy(update={"trade": spelling[loose(p.trade)]}) for p in procedures]
    trades = _chosen_trades(settings, lists.tools, sorted(spelling.values()))
    procedures = [p for p in procedures if not trades or p.trade in trades]
    if settings.procedures and not procedures:
        raise InputError(f"{settings.procedures} has no procedure of the `trades`. Change either.")
    bank = Bank()
    for tool in lists.tools:
        own = [trade for trade in tool.trades if not trades or trade in trades]
        # A procedure may use the tools of any trade.
        if own or not tool.trades or procedures:
            bank.add(tool.model_copy(update={"trades": own or tool.trades or trades[:1]}))
    for procedure in procedures:
        for name in (*procedure.targets, *procedure.likenesses):
            if not bank.find(name):
                bank.add(Tool(name=name, trades=[procedure.trade], origin="procedures"))
    pictures = read_tool_pictures(settings.pictures, base, bank) if settings.is_collage else None
    if pictures:
        parts = [(part.name, part.hash) for own in pictures.parts.values() for part in own]
        lists.inputs["pictures"] = digest(parts)
        used = {id(part) for tool in bank for part in pictures.of(tool.names)}
        strays = [
            pictures.labels[key] for key, own in pictures.parts.items() if id(own[0]) not in used
        ]
        if strays and settings.pictures != DRAWINGS:
            pictures.notes.append(
                f"no tool in the bank has the name of these pictures: {few(strays)}"
            )
        _require_pictured(procedures, bank, pictures)
    return Progress(
        tools=list(bank),
        listed=len(lists.tools),
        trades=trades or list(bank.by_trade()),
        procedures=procedures,
        tool_pictures=pictures,
        quotas=_quotas(settings, procedures),
        inputs=lists.inputs,
        notes=lists.notes + (pictures.notes if pictures else []),
    )


def _require_pictured(procedures: list[Procedure], bank: Bank, pictures: ToolPictures) -> None:
    lacks = [[n for n in own.targets if not pictures.of(bank.names_of(n))] for own in procedures]
    if lacks and all(lacks):
        raise InputError(
            "no procedure has a picture of each of its targets. There is none of "
            f"{few(sorted({name for names in lacks for name in names}))}; there are pictures of "
            f"{few(sorted(pictures.labels.values()))}.\nName the pictures after the procedures' "
            "tools, or set `tools.procedures` to a file for the tools that you have."
        )


def few(names: list[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _chosen_trades(settings: Tools, tools: list[Tool], known: list[str]) -> list[str]:
    """A name stands for every trade that holds it: `carpenter` for `Helpers--Carpenters` too."""
    chosen = []
    for wanted in settings.trades:
        found = [trade for trade in known if hinted_at(trade, [wanted])]
        if not found and not settings.widen and all(tool.trades for tool in tools):
            raise InputError(
                f"tools.trades: the bank has no trade '{wanted}'. {suggestion(wanted, known)} "
                "For a new trade, list its tools in `bank`, or set `widen` to have a model do so."
            )
        chosen += found or [wanted]
    return list(dict.fromkeys(chosen))


def _quotas(settings: Tools, procedures: list[Procedure]) -> dict[int, int]:
    if settings.sets:
        return {size: sets * settings.scenarios for size, sets in settings.sets.items()}
    quotas: Counter[int] = Counter()
    for procedure in procedures:
        quotas[len(procedure.targets)] += min(len(procedure.scenarios), settings.scenarios)
    return dict(sorted(quotas.items()))
