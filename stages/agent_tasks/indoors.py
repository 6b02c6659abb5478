"""A storeroom, a gallery and a workshop."""

import io
from functools import cache
from random import Random

from PIL import Image

from ...core.drawing.drawings import TOOL_DRAWINGS
from ...core.drawing.painter import HEIGHT, WHITE, WIDTH, Paint, Sprite, box, mix, oval, polygon
from .props import (
    COLOURS,
    EMBLEMS,
    SCALE,
    SHADE,
    Backdrop,
    Holder,
    Shapes,
    bands,
    darker,
    fitted,
    framed,
    lighter,
    looks,
)

_WALLS = ((226, 216, 196), (198, 214, 208), (208, 204, 220), (222, 200, 190))
_GALLERY_WALLS = ((116, 44, 52), (46, 84, 86), (62, 72, 108), (150, 140, 124))
_WOODS = ((205, 170, 125), (222, 196, 156), (188, 152, 112))
_FRAMES = ((206, 164, 70), (92, 62, 42), (200, 200, 206))
_SKIES = (((70, 140, 220), (196, 228, 246)), ((140, 110, 196), (255, 204, 150)))
# Anyone could name them, and no two could be taken for each other.
_TOOLS = (
    "axe broom bucket c-clamp claw-hammer cordless-drill flashlight frying-pan funnel hand-saw "
    "magnifying-glass paint-roller pencil plunger rolling-pin scissors spade spray-bottle "
    "tape-measure watering-can whisk adjustable-wrench"
).split()
_TOOL_SIDE = 390


def _room(rng: Random, scene: Backdrop, wall: Paint, floor: float) -> Backdrop:
    wood = rng.choice(_WOODS)
    scene.add(bands(0, floor, lighter(wall, 0.1), darker(wall, 0.08)))
    scene.add(bands(floor, HEIGHT, darker(wood, 0.25), wood, 5))
    seams = (
        polygon(x, floor, x + 0.6, floor, x * 1.3 - 59, HEIGHT, x * 1.3 - 60, HEIGHT)
        for x in range(0, WIDTH, 18)
    )
    scene.add([*((seam, SHADE) for seam in seams), (box(0, floor - 5, WIDTH, floor), WHITE)])
    return scene


def storeroom(rng: Random) -> Backdrop:
    scene, own = _room(rng, Backdrop(), rng.choice(_WALLS), 274), looks(rng)
    steel = rng.choice(((84, 96, 116), (120, 86, 58), (70, 72, 76)))
    scene.add([(box(x, 12, x + 5, 286), steel) for x in (5, 390)])
    for shelf in (92, 178, 264):
        scene.add(
            [
                (box(10, shelf + 5, 390, shelf + 10), SHADE),
                (box(5, shelf, 395, shelf + 5), lighter(steel, 0.15)),
            ]
        )
        spare = rng.randrange(6)
        for at in range(4):
            left = 14 + 94 * at + rng.uniform(0, 10)
            if at == spare:
                scene.add([shape for x in (2, 28, 54) for shape in _jar(rng, left + x, shelf)])
                continue
            colour, top = COLOURS[(look := next(own))[0]], shelf - rng.uniform(52, 68)
            scene.add(
                [
                    (box(left + 4, top + 4, left + 84, shelf), SHADE),
                    *framed((left, top, left + 80, shelf), colour, darker(colour), 1),
                    (box(left, top + 9, left + 80, top + 11), SHADE),
                    *framed(
                        (left - 1.5, top, left + 81.5, top + 9),
                        lighter(colour, 0.15),
                        darker(colour),
                        0.6,
                    ),
                    (oval(left + 40, top + 4.5, 8, 1.8), darker(colour, 0.5)),
                ]
            )
            scene.mark("box", look, left + 3, (top + 11 + shelf) / 2)
    return scene


def _jar(rng: Random, left: float, shelf: float) -> Shapes:
    top, filling = (
        shelf - rng.uniform(26, 48),
        rng.choice(((226, 150, 60), (150, 96, 60), (196, 90, 110))),
    )
    return [
        *framed((left, top, left + 22, shelf), (226, 238, 240), (150, 170, 176), 0.8),
        (box(left + 1.5, top + rng.uniform(5, 14), left + 20.5, shelf - 1.5), filling),
        (box(left + 3, top + 3, left + 5, shelf - 4), (255, 255, 255, 110)),
        (box(left + 2, top - 4, left + 20, top), (110, 112, 120)),
    ]


def gallery(rng: Random) -> Backdrop:
    scene = _room(rng, Backdrop("under"), rng.choice(_GALLERY_WALLS), 268)
    scene.add([(box(0, 5, WIDTH, 7), (40, 40, 44))])
    for at, subject in enumerate(rng.sample(EMBLEMS, 8)):
        x, foot = 53 + 98 * (at % 4) + rng.uniform(-5, 5), 96 + 122 * (at // 4) + rng.uniform(-4, 2)
        if at < 4:
            beam = polygon(x - 3, 12, x + 3, 12, x + 48, 140, x - 48, 140)
            scene.add([(beam, (255, 244, 210, 22)), (box(x - 4, 6, x + 4, 13), (40, 40, 44))])
        scene.sprites += _painting(rng, subject, x, foot, rng.uniform(30, 42), rng.uniform(58, 72))
        scene.holders.append(Holder("painting", f"the painting of a {subject}", x, foot + 22))
    x = rng.uniform(60, 260)
    legs = [(box(x + dx, 282, x + dx + 4, 296), (50, 44, 42)) for dx in (6, 80)]
    scene.add(
        [
            (oval(x + 45, 296, 52, 3), SHADE),
            *legs,
            *framed((x, 275, x + 90, 284), (92, 62, 42), (60, 40, 28), 1),
        ]
    )
    return scene


def _painting(
    rng: Random, subject: str, x: float, foot: float, half: float, height: float
) -> list[Sprite]:
    frame, (high, low), top = rng.choice(_FRAMES), rng.choice(_SKIES), foot - height
    canvas = Backdrop()
    canvas.add([(box(x - half + 2, top + 2, x + half + 2, foot + 2), SHADE)])
    canvas.add(framed((x - half, top, x + half, foot), frame, darker(frame, 0.3), 1))
    left, right, top, foot = x - half + 4, x + half - 4, top + 4, foot - 4
    canvas.add(
        [
            (box(left, top + at * (foot - top) / 8, right, foot), mix(high, low, at / 6))
            for at in range(7)
        ]
    )
    ground = (
        (44, 130, 196) if subject == "sailboat" else rng.choice(((104, 176, 76), (186, 176, 78)))
    )
    peak, level = rng.uniform(left + 8, right - 8), foot - 16
    hill = polygon(left, level, peak, level - rng.uniform(10, 22), right, level)
    sun = oval(rng.choice((left + 7, right - 7)), top + 7, 4, 4)
    canvas.add(
        [
            (sun, (255, 240, 160)),
            (hill, mix(low, (92, 104, 150), 0.6)),
            (box(left, level, right, foot), ground),
        ]
    )
    lift = 12 if subject in ("balloon", "kite", "plane", "rocket") else 0
    into = (x - 20, foot - 40 - lift + (0 if lift else 2), x + 20, foot - 2 - lift)
    return [*canvas.sprites, fitted(subject, into, rng.choice(list(COLOURS.values())))]


def workshop(rng: Random) -> Backdrop:
    scene, board = _room(rng, Backdrop("under"), rng.choice(_WALLS), 290), rng.choice(_WOODS)
    scene.add(framed((5, 8, 395, 254), board, darker(board, 0.35), 3))
    holes = ((x, y) for x in range(15, 390, 10) for y in range(17, 250, 10))
    scene.add([(box(x - 0.5, y - 0.5, x + 0.5, y + 0.5), darker(board, 0.4)) for x, y in holes])
    bench = darker(rng.choice(_WOODS), 0.3)
    scene.add(framed((0, 262, WIDTH, 272), lighter(bench, 0.15), darker(bench), 0.8))
    for left in range(8, 390, 77):
        scene.add(
            [
                *framed((left, 272, left + 76, 296), bench, darker(bench), 1),
                (oval(left + 38, 283, 6, 1.6), (200, 200, 206)),
            ]
        )
    for at, name in enumerate(rng.sample(_TOOLS, 10)):
        x, y = 48 + 76 * (at % 5) + rng.uniform(-4, 4), 48 + 118 * (at // 5) + rng.uniform(-2, 4)
        tool = _tool(name)
        corner = round(x * SCALE - tool.width / 2), round(y * SCALE - tool.height / 2)
        scene.cutouts.append((tool, corner))
        scene.add([(box(x - 0.3, y, x + 0.3, y + 52), (70, 56, 44))])
        phrase = "the C-clamp" if name == "c-clamp" else f"the {name.replace('-', ' ')}"
        scene.holders.append(Holder("tool", phrase, x, y + 52))
    return scene


@cache
def _tool(name: str) -> Image.Image:
    import resvg_py

    svg = (TOOL_DRAWINGS / f"{name}.svg").read_text("utf-8")
    data = resvg_py.svg_to_bytes(svg, width=_TOOL_SIDE, height=_TOOL_SIDE, skip_system_fonts=True)
    image = Image.open(io.BytesIO(bytes(data))).convert("RGBA")
    return image.crop(image.getchannel("A").getbbox())
