"""Which items are planned or played in a world. Nothing here loads one."""

from ...schemas.evaluation import EvalSettings
from ...schemas.release_reader import Entry
from ...schemas.simulated.settings import PlaySettings
from ..outcomes import SavedReply
from .records import Playthrough

NO_START = "no_start: it was imported, or published with its answer hidden"


def is_episode(entry: Entry) -> bool:
    return entry.kind == "episode"


def play_of(reply: SavedReply) -> Playthrough | None:
    return reply.record if isinstance(reply.record, Playthrough) else None


def play_settings(settings: EvalSettings) -> PlaySettings:
    return settings.section(PlaySettings) or PlaySettings()
