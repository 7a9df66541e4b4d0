"""Pick-ups, projectiles and the health bar."""

import math

from canvas import Canvas
from palette import GOLD, INK, LEAF, RED, STEEL, WHITE
from sheet import Clip

GEM = "..C.. .CCc. CCccb Cccbb .cbb. ..b.."
HEART = ".RR.Rr. R*RRRrr RRRRrrm .RRrrm. ..rrm.. ...m..."


def pickup(picture: str, x: int) -> list[Clip]:
    frames = [Canvas(12, 14).stamp(picture, x, y).outline().shadow(5.5, 12.5, 3.5, 1.5) for y in (4, 3, 2, 2, 3, 4)]
    frames[2].stamp("*", 4, 3)
    frames[3].stamp(".*. *** .*.", 3, 2)
    return [Clip("idle", 8, frames)]


def fireball() -> list[Clip]:
    """Flies to the right."""
    flight, burst = [], []
    for age in range(4):
        canvas = Canvas(24, 24)
        for back in range(4, -1, -1):
            sway, radius = math.sin(back * 1.6 - age * math.pi / 2) * back * 0.35, 3.6 - back * 0.6
            canvas.ball(14 - back * 2.6, 12 + sway, radius + 0.5, radius, (RED[2] if back > 2 else GOLD[1],))
        flight.append(canvas.ball(13.5, 12, 3.8, 2.6, GOLD[2:3]).ball(14.5, 12, 2, 1.8, (WHITE,)))
        canvas, radius = Canvas(24, 24), (6, 9.5, 11, 12)[age]
        for x, y, u, v in canvas.oval(12, 12, radius, radius):
            heat = math.hypot(u, v)
            if heat > (0, 0.3, 0.7, 0.88)[age] and math.cos(math.atan2(v, u) * 7) > age * 0.8 - 2.1:
                canvas.dot(x, y, (WHITE, GOLD[3], GOLD[2], GOLD[1], RED[2])[min(4, int(heat * 2.5 + age * 0.6))])
        burst.append(canvas)
    return [Clip("move", 14, flight), Clip("death", 18, burst, loop=False)]


def blade() -> list[Clip]:
    frames = []
    for age in range(4):
        canvas = Canvas(18, 18)
        for x, y, u, v in canvas.oval(9, 9, 7.6, 7.6):
            along = (math.atan2(v, u) * 3 / math.tau - age / 4 + math.hypot(u, v) * 0.5) % 1
            if math.hypot(u, v) < 0.35 + 0.75 * along:
                canvas.dot(x, y, WHITE if along > 0.8 else GOLD[3] if along > 0.5 else GOLD[2])
        frames.append(canvas.ball(9, 9, 2, 2, RED).outline(GOLD[0]))
    return [Clip("default", 24, frames)]


def health_bar() -> list[Clip]:
    """Frame n shows n tenths."""
    frames = []
    for tenths in range(11):
        colour = RED[2] if tenths < 4 else GOLD[2] if tenths < 7 else LEAF[4]
        frames.append(Canvas(12, 3).box(0, 0, 12, 3, INK).box(1, 1, 10, 1, STEEL[0]).box(1, 1, tenths, 1, colour))
    return [Clip("default", 0, frames, loop=False)]
