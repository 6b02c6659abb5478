"""A generator, with a kind of item of its own. examples/clocks.yaml is a recipe for it."""

import math
import re
from random import Random

from PIL import Image, ImageDraw
from pydantic import BaseModel, PositiveInt

from benchloom import api


class Time(BaseModel):
    minutes: int  # since twelve o'clock


@api.register
class ClockKind(api.ItemKind):
    name, key_type = "clock", Time


@api.register
class ClockEvaluator(api.KindEvaluator):
    name, answer_label = "clock", "The time, as H:MM"

    def score(self, entry, reply):
        if not (times := re.findall(r"\b(\d{1,2}):([0-5]\d)\b", reply.response)):
            return api.Outcome("unparsed", 0.0)
        hour, minute = times[-1]
        gap = (60 * int(hour) + int(minute) - entry.key.minutes) % 720
        return api.Outcome("scored", float(min(gap, 720 - gap) <= 2), f"{hour}:{minute}")


class Clocks(api.GeneratorSettings):
    name = "clocks"
    count: PositiveInt = 60


@api.register
class ClockGenerator(api.Generator[Clocks]):
    settings_type, license = Clocks, "apache-2.0"
    description = "Each item asks for the time on a drawn clock. Two minutes off counts as right."

    @property
    def size(self):
        return self.settings.count

    def make(self, number: int, rng: Random):
        minutes, numbered = rng.randrange(720), number % 2 == 0
        return api.GeneratedItem(
            question="What time does the clock show? Write it as H:MM.",
            answer=f"{minutes // 60 or 12}:{minutes % 60:02}",
            kind="clock",
            key=Time(minutes=minutes),
            pictures=[draw_clock(minutes, numbered)],
            dimension="with numerals" if numbered else "with marks",
        )


def draw_clock(minutes: int, numbered: bool) -> Image.Image:
    def point(turns: float, radius: int) -> tuple[float, float]:
        return 160 + radius * math.sin(turns * math.tau), 160 - radius * math.cos(turns * math.tau)

    pen = ImageDraw.Draw(picture := Image.new("RGB", (320, 320), "white"))
    for at in range(1, 61):
        pen.line([point(at / 60, 144 if at % 5 else 134), point(at / 60, 150)], "black", 2)
        if numbered and at % 5 == 0:
            pen.text(point(at / 60, 118), str(at // 5), "black", anchor="mm", font_size=22)
    pen.line([point(0, 0), point(minutes / 720, 70)], "black", 8)
    pen.line([point(0, 0), point(minutes / 60, 130)], "black", 3)
    return picture
