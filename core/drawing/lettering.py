"""Text in pictures, in the font that Pillow bundles, so that no host's fonts matter."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]


@lru_cache(maxsize=1024)
def _stamp(text: str, size: int) -> Image.Image:
    font = ImageFont.load_default(size)
    left, top, right, bottom = map(round, font.getbbox(text))
    stamp = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(stamp).text((-left, -top), text, 255, font)
    return stamp


def letter(
    image: Image.Image,
    text: str,
    centre: tuple[float, float],
    size: int,
    colour: Colour = (0, 0, 0),
) -> None:
    stamp = _stamp(text, size)
    corner = round(centre[0] - stamp.width / 2), round(centre[1] - stamp.height / 2)
    image.paste(colour, corner, stamp)
