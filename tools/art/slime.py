"""Slimes, which face right. The feet are at the middle of the frame, three pixels above its bottom."""

import math
from dataclasses import dataclass

from canvas import Canvas, lit, shade
from palette import INK, RED, WHITE, Ramp
from sheet import Clip

EYES = {"open": "*# ## ##", "shut": ".. .. ##", "angry": "#. ## *#", "hurt": "#. .# #.", "none": ""}
CROWN = "Y...Y...Y GG.GYG.Gg GGGGRGGgg ggggggooo"


@dataclass
class Slime:
    colours: Ramp
    size: int = 24
    crowned: bool = False

    def pose(self, wide: float, tall: float, lift: int = 0, lean: float = 0, eyes: str = "open", bite: int = 0) -> Canvas:
        canvas, zoom = Canvas(self.size, self.size), self.size / 24
        middle, floor = self.size // 2, self.size - 2 - round(lift * zoom)
        wide, rows, lean = wide * zoom, round(tall * zoom), lean * zoom
        for row in range(rows):
            up = (row + 0.5) / rows
            bulge = (up - 0.3) / (0.72 if up > 0.3 else 0.42)
            half = wide * math.sqrt(1 - bulge * bulge)
            for x in range(self.size):
                across = x + 0.5 - middle - lean * up
                if abs(across) <= half:
                    # Light comes through the jelly at its lower right.
                    glow = 0.3 if row == 1 and 0 < across < half - 1.5 else 0
                    canvas.dot(x, floor - 1 - row, shade(self.colours, lit(across / wide, 0.85 - 1.7 * up) + 0.04 + glow))
        if rows > 5:
            x, y = round(middle + lean * 0.8 - wide * 0.5), floor - round(rows * 0.8)
            canvas.box(x, y, 2, 1, WHITE).dot(x - 1, y + 1, WHITE)
        if self.crowned:
            canvas.stamp(CROWN, round(middle + lean) - 5, floor - rows - 3)
        x, y, gap = round(middle + lean * 0.6) - 1, floor - round(rows * 0.55) - 1 - bite // 2, round(4 * zoom)
        canvas.stamp(EYES[eyes], x, y)
        mirrored = " ".join(row[::-1] for row in EYES[eyes].split())
        canvas.stamp(EYES[eyes] if eyes == "open" else mirrored, x + gap, y)
        if bite:
            canvas.box(x + 1, y + 4, gap + 1, bite, INK).box(x + 2, y + 3 + bite, gap - 1, 1, RED[2])
            canvas.dot(x + 1, y + 4, WHITE).dot(x + gap, y + 4, WHITE)
        elif eyes != "none":
            canvas.box(x + 2, y + 3, gap - 2, 1, self.colours[0])
        return canvas.outline().shadow(middle + lean / 3, self.size - 2.5, wide + 2 - lift / 2, 2.5)

    def splash(self, age: int) -> Canvas:
        canvas, zoom = self.pose(8 + age, 5 - age, eyes="none"), self.size / 24
        if age > 1:
            # A stain has no outline, so that the living stand out from it.
            canvas, floor = Canvas(self.size, self.size), self.size - 3
            canvas.ball(self.size / 2, floor, 7 * zoom, 2.5 * zoom, self.colours[:1])
            canvas.ball(self.size / 2 - 1, floor - 0.5, 4 * zoom, 1.5 * zoom, self.colours[1:2])
        for speed, rise in (-2.6, 6.2), (-1.2, 8), (0.9, 7.2), (2.4, 6.6):
            time = age + 1
            height = rise * time - 1.7 * time * time
            if height > 2:
                x, y = self.size / 2 + speed * time * zoom, self.size - (5 + height) * zoom
                canvas.ball(round(x), round(y), 1.5, 1.5, self.colours[1:])
        return canvas

    def clips(self) -> list[Clip]:
        pose = self.pose
        hop = [pose(8, 8), pose(6, 12, 0, 1), pose(6, 12, 3, 2), pose(6.5, 10, 4, 1), pose(6.5, 11, 2), pose(7.5, 9, 0, -1)]
        wind_up = [pose(7.5, 9, 0, -2, "angry"), pose(8, 8, 0, -4, "angry"), pose(6, 13, 2, 2, "angry", 2)]
        bite = [pose(7.5, 12, 1, 6, "angry", 4), pose(8, 9, 0, 4, "shut"), pose(7, 10, 0, 1, "angry")]
        burst = [pose(6, 14, eyes="hurt", bite=2), pose(9, 7, eyes="hurt"), *map(self.splash, range(4))]
        rise = [pose(4, 2, eyes="none"), pose(7, 3, eyes="none"), pose(7, 7, eyes="shut"), pose(5.5, 14, eyes="shut")]
        return [
            Clip("idle", 5, [pose(7, 10), pose(6.6, 11), pose(7, 10), pose(7.6, 9)]),
            Clip("move", 10, hop),
            Clip("attack", 10, wind_up + bite),
            Clip("death", 12, burst, loop=False),
            Clip("hurt", 8, [pose(6, 12, 1, -4, "hurt"), pose(8, 8, 0, -2, "hurt")], loop=False),
            Clip("spawn", 8, [*rise, pose(8, 9)], loop=False),
        ]
