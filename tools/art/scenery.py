"""The ground, and what stands on it."""

import math

from canvas import Canvas, lit, noise, shade
from palette import GOLD, GRASS, PINE, ROSE, STEEL, WOOD, Ramp

TILE = 384


def hills(x: int, y: int, cell: int) -> float:
    """Smooth noise that repeats with the tile."""
    (column, u), (row, v) = divmod(x / cell, 1), divmod(y / cell, 1)
    u, v, cells = u * u * (3 - 2 * u), v * v * (3 - 2 * v), TILE // cell
    return sum(
        noise(int(column + right) % cells, int(row + down) % cells, cell) * (u if right else 1 - u) * (v if down else 1 - v)
        for right in (0, 1)
        for down in (0, 1)
    )


def ground() -> Canvas:
    canvas = Canvas(TILE, TILE)
    for y in range(TILE):
        for x in range(TILE):
            # Each column is shifted a little, so that the edges of patches look like blades.
            row = y + round(noise(x, y // 4) * 3)
            height = 0.55 * hills(x, row, 48) + 0.3 * hills(x, row, 24) + 0.15 * hills(x, row, 8)
            canvas.dot(x, y, GRASS[(height > 0.36) + (height > 0.54)])
    for index in range(420):
        x, y = (3 + int(noise(index, axis, 7) * (TILE - 6)) for axis in (0, 1))
        if index % 14 == 0:
            petal = (ROSE[3], STEEL[2], GOLD[2])[index % 3]
            canvas.box(x, y, 1, 3, GRASS[3]).box(x - 1, y, 3, 1, GRASS[4]).dot(x, y - 1, GRASS[4]).dot(x, y, petal)
        elif index % 30 == 1:
            canvas.box(x - 1, y + 2, 4, 1, GRASS[0]).stamp("22. 211", x - 1, y)
        else:
            canvas.box(x, y - index % 2, 1, 2 + index % 2, GRASS[3]).dot(x - 2, y, GRASS[3]).dot(x - 1, y + 1, GRASS[3])
            canvas.dot(x + 2, y, GRASS[3])
    return canvas


def trunk() -> Canvas:
    """A tree's foot is at (24, 60)."""
    canvas = Canvas(48, 66)
    for y in range(36, 62):
        half = 3 + max(0, y - 57) * 0.7
        for x in range(round(24 - half), round(24 + half)):
            light = 0.5 - (x - 23.5) / half * 0.4 - (y < 50) * 0.4 - (noise(x, y // 3) < 0.2) * 0.3
            canvas.dot(x, y, shade(WOOD, light))
    return canvas


def oak(leaves: Ramp) -> Canvas:
    canvas = trunk()
    clumps = (24, 36, 10), (12, 34, 9), (36, 34, 9), (37, 23, 8), (11, 23, 8), (25, 26, 10), (31, 14, 9), (18, 13, 9)
    for cx, cy, radius in clumps:
        for x, y, u, v in canvas.oval(cx, cy, radius + 1.5, radius + 0.5):
            leaf = noise((x + y // 2 % 2 * 2) // 3, y // 2, cx)
            if math.hypot(u, v) < 0.88 + leaf * 0.16:
                light = 0.62 * lit(u, v) + 0.5 * lit((x - 24) / 24, (y - 24) / 22) + (leaf - 0.6) * 0.24
                canvas.dot(x, y, shade(leaves, light))
    return canvas.outline().shadow(24, 60.5, 18, 5.5)


def pine() -> Canvas:
    canvas = trunk()
    for top, rows, reach in (30, 20, 19), (20, 19, 15), (11, 17, 11), (2, 15, 7):
        for x in range(24 - reach, 24 + reach):
            across = (x - 23.5) / reach
            hem = rows + 2 - round(across * across * 3) - abs(x % 4 - 2)
            for row in range(round(abs(across) * (rows - 3)), hem + 2):
                light = 0.42 - across * 0.36 + row / rows * 0.22 + (noise(x // 2, (top + row) // 2) - 0.5) * 0.22
                if row < hem or (x, top + row) in canvas.pixels:
                    canvas.dot(x, top + row, shade(PINE, light) if row < hem else PINE[0])
    return canvas.outline().shadow(24, 60.5, 16, 5.5)


def wall() -> Canvas:
    """One cell of stone."""
    canvas = Canvas(16, 16).box(0, 0, 16, 16, STEEL[0])
    for x, y, width in (0, 0, 9), (10, 0, 5), (0, 5, 4), (5, 5, 10):
        canvas.box(x, y, width, 4, STEEL[2]).box(x, y, width - 1, 1, STEEL[3])
    return canvas.box(0, 10, 7, 4, STEEL[1]).box(8, 10, 7, 4, STEEL[1]).stamp("#" * 16, 0, 15)
