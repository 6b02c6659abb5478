"""A harbour, a railway and a street."""

from collections.abc import Iterator
from random import Random

from ...core.drawing.landscape import landscape
from ...core.drawing.painter import HEIGHT, WHITE, WIDTH, Paint, box, figure, oval, polygon
from .props import COLOURS, SHADE, Backdrop, Shapes, bands, darker, framed, lighter, looks, wheel

_GLASS = (206, 232, 244)
_IRON = (58, 60, 70)
_ROOFS = ((77, 74, 85), (110, 72, 60), (84, 96, 110))


def _under_sky(rng: Random, horizon: float) -> Backdrop:
    scene = Backdrop(sprites=landscape(rng, horizon).sprites)
    for kind in rng.sample(("bird", "bird", "balloon", "plane", "kite"), 2):
        flier = figure(kind, rng.choice(list(COLOURS.values())))
        scene.sprites.append(flier.at(rng.uniform(20, 380), rng.uniform(22, 40), 16))
    return scene


def _ribbed(left: float, top: float, colour: Paint) -> Shapes:
    ribs = [(box(left + x, top + 3, left + x + 1.6, top + 39), darker(colour, 0.12)) for x in _RIBS]
    return framed((left, top, left + 80, top + 42), colour, darker(colour, 0.35)) + ribs


_RIBS = range(4, 77, 4)


def harbour(rng: Random) -> Backdrop:
    scene, own = _under_sky(rng, 104), looks(rng)
    quay = rng.uniform(236, 250)
    scene.add(bands(104, quay, (124, 186, 216), (36, 110, 170)))
    for y in sorted(rng.uniform(112, 150) for _ in range(4)):
        boat = figure("sailboat", rng.choice((WHITE, (240, 150, 60))))
        scene.sprites.append(boat.at(rng.uniform(15, 385), y, (y - 80) * rng.choice((-0.4, 0.4))))
    scene.add(_crane(rng.uniform(90, 310), quay - 14, rng.choice((-1, 1))))
    scene.add(bands(quay - 16, HEIGHT, (168, 166, 162), (128, 126, 126), 6))
    scene.add([(box(x, 284, x + 22, 286), (240, 214, 96)) for x in range(6, WIDTH, 40)])
    left = rng.uniform(8, 24)
    for height in rng.sample((2, 2, 3, 3, 3), 4):
        scene.add([(box(left - 2, quay - 2, left + 86, quay + 4), SHADE)])
        for tier in range(1, height + 1):
            look, x, top = next(own), left + rng.uniform(-3, 3), quay - 42 * tier
            scene.add(_ribbed(x, top, COLOURS[look[0]]))
            scene.mark("container", look, x + 3, top + 21)
        left += rng.uniform(91, 97)
    for x in rng.sample(range(30, 380, 56), 3):
        car = figure(rng.choice(("car", "tractor")), rng.choice((WHITE, (240, 150, 60))))
        scene.sprites.append(car.at(x, rng.uniform(284, 296), rng.choice((-36, 36))))
    return scene


def _crane(x: float, foot: float, side: int) -> Shapes:
    steel, tip = (232, 140, 44), x + side * 100
    shapes: Shapes = [(box(x + dx, 48, x + dx + 2, foot), steel) for dx in (-7, 5)]
    for y in range(50, round(foot) - 12, 12):
        shapes.append((polygon(x - 6, y, x + 6, y + 11, x + 6, y + 13, x - 6, y + 2), steel))
    return [
        *shapes,
        (polygon(x - side * 34, 44, x, 36, tip, 46, tip, 50, x - side * 34, 51), darker(steel)),
        *framed((x - 9, 51, x + 9, 63), _GLASS, steel),
        (box(tip - side * 12 - 0.3, 50, tip - side * 12 + 0.3, 82), _IRON),
        (oval(tip - side * 12, 84, 2.5, 3), _IRON),
    ]


def railway(rng: Random) -> Backdrop:
    scene, own = _under_sky(rng, rng.uniform(84, 96)), looks(rng)
    for rail in (rng.uniform(146, 152), rng.uniform(212, 218), rng.uniform(280, 288)):
        for x in rng.sample(range(0, WIDTH, 20), 4):
            tree = figure(rng.choice(("tree", "pine")), (58, 136, 62))
            scene.sprites.append(tree.at(x, rail - 6, rng.uniform(34, 54)))
        ties = [(box(x, rail + 1, x + 4, rail + 4), (96, 68, 48)) for x in range(0, WIDTH, 9)]
        bed = (box(0, rail - 2, WIDTH, rail + 7), (158, 148, 136))
        scene.add([bed, *ties, (box(0, rail, WIDTH, rail + 1.5), _IRON)])
        left, side = rng.uniform(8, 50), rng.choice((-1, 1))
        scene.add([(box(left + 10, rail - 12, left + 320, rail - 10), _IRON)])
        for at in range(4):
            if at == (3 if side > 0 else 0):
                scene.add(_engine(left + 86 * at + 40, rail, side))
            else:
                _wagon(scene, next(own), left + 86 * at, rail)
    return scene


def _wagon(scene: Backdrop, look: tuple[str, str], left: float, rail: float) -> None:
    roof = polygon(
        left - 2, rail - 50, left + 8, rail - 55, left + 72, rail - 55, left + 82, rail - 50
    )
    wheels = [shape for x in (12, 25, 55, 68) for shape in wheel(left + x, rail - 5, 5)]
    scene.add([*wheels, *_ribbed(left, rail - 50, COLOURS[look[0]]), (roof, (110, 112, 120))])
    scene.mark("wagon", look, left + 3, rail - 29)


def _engine(x: float, rail: float, side: int) -> Shapes:
    body, brass = (44, 52, 60), (214, 170, 70)
    shapes = [
        *(
            (oval(24 - 11 * at, -57 - at, 5 + at, 4 + at / 2), (255, 255, 255, 150))
            for at in (0, 1)
        ),
        (polygon(21, -34, 19, -51, 31, -51, 29, -34), body),
        (oval(4, -36, 5, 6), brass),
        (oval(34, -23, 6, 13), darker(body)),
        (box(-14, -36, 34, -10), body),
        *((box(at, -36, at + 1.5, -10), brass) for at in (-4, 12, 28)),
        *framed((-40, -50, -12, -9), lighter(body, 0.12), body),
        *framed((-34, -45, -18, -31), _GLASS, brass, 1),
        (polygon(32, -10, 44, -1, 32, -1), brass),
        *(shape for at, r in ((-26, 10), (-3, 8), (18, 8)) for shape in wheel(at, -r, r)),
    ]
    return [(points * (side, 1) + (x, rail), colour) for points, colour in shapes]


def street(rng: Random) -> Backdrop:
    scene, own, kerb = _under_sky(rng, 130), looks(rng), rng.uniform(212, 220)
    left = rng.uniform(1, 6)
    for _ in range(5):
        _shop(rng, scene, next(own), left, kerb)
        left += 78.5
    scene.add([(box(0, kerb, WIDTH, kerb + 12), (198, 194, 186))])
    scene.add(bands(kerb + 12, HEIGHT, (104, 106, 114), (76, 78, 86), 5))
    scene.add([(box(x, 292, x + 20, 294), WHITE) for x in range(4, WIDTH, 36)])
    for place in range(3):
        _van(scene, own, 6 + 130 * place + rng.uniform(0, 22), rng.uniform(280, 288))
    return scene


def _shop(rng: Random, scene: Backdrop, look: tuple[str, str], left: float, foot: float) -> None:
    colour, top, right = COLOURS[look[0]], foot - rng.choice((116, 142, 142, 168)), left + 77
    ridge = rng.choice((38.5, 12))
    roof = polygon(left - 1, top, left + ridge, top - 20, right - ridge, top - 20, right + 1, top)
    shapes: Shapes = [
        (box(left + 56, top - 22, left + 64, top), (122, 85, 72)),
        (roof, rng.choice(_ROOFS)),
    ]
    shapes += framed((left, top, right, foot), colour, darker(colour), 1)
    for y in range(round(top) + 6, round(foot) - 104, 26):
        for x in (left + 8, left + 31, left + 54):
            lit = (255, 232, 160) if rng.random() < 0.2 else _GLASS
            shapes += framed((x, y, x + 15, y + 19), lit, WHITE, 1.2)
            shapes.append((box(x + 7, y, x + 8, y + 19), WHITE))
    shapes += framed((left + 5, foot - 36, left + 48, foot - 7), _GLASS, WHITE)
    shapes += framed((left + 53, foot - 36, left + 72, foot), (91, 58, 38), WHITE)
    for at in range(11):
        x, stripe = left + 7 * at, WHITE if at % 2 else darker(colour)
        shapes += [
            (box(x, foot - 45, x + 7, foot - 36), stripe),
            (oval(x + 3.5, foot - 36, 3.5, 3), stripe),
        ]
    scene.add(shapes)
    for x in (13, 26, 39):
        bloom = figure("flower", rng.choice(((246, 150, 190), (240, 150, 60), WHITE)))
        scene.sprites.append(bloom.at(left + x, foot - 8.5, 14))
    scene.mark("shop", look, left + 1.5, foot - 66)


def _van(scene: Backdrop, own: Iterator[tuple[str, str]], left: float, road: float) -> None:
    colour, nose, top = COLOURS[(look := next(own))[0]], left + 80, road - 50
    cab = polygon(
        nose,
        top + 12,
        nose + 13,
        top + 12,
        nose + 24,
        top + 28,
        nose + 24,
        top + 44,
        nose,
        top + 44,
    )
    glass = polygon(
        nose + 3, top + 15, nose + 12, top + 15, nose + 20, top + 27, nose + 3, top + 27
    )
    body = framed((left, top, nose, top + 44), colour, darker(colour), 1)
    scene.add(
        [(oval(left + 52, road, 56, 3), SHADE), *body, (cab, darker(colour, 0.1)), (glass, _GLASS)]
    )
    scene.add([*wheel(left + 18, road - 5, 6), *wheel(nose + 10, road - 5, 6)])
    scene.mark("van", look, left + 3, top + 20)
