"""A small picture, and the ways to paint on it."""

import math
from collections.abc import Iterator
from typing import Self

from PIL import Image

from palette import INK, KEY, SHADOW, Colour, Ramp


def noise(x: int, y: int, seed: int = 0) -> float:
    """A repeatable number from 0 to 1 for each point."""
    bits = (x * 374761393 + y * 668265263 + seed * 2246822519 + 1) & 0xFFFFFFFF
    bits = ((bits ^ bits >> 13) * 1274126177) & 0xFFFFFFFF
    return (bits ^ bits >> 16) / 2**32


def shade(colours: Ramp, light: float) -> Colour:
    return colours[max(0, min(len(colours) - 1, math.floor(light * len(colours))))]


def lit(x: float, y: float) -> float:
    """How bright a ball is at a point of its unit disc, lit from the upper left."""
    return 0.25 - 0.25 * x - 0.42 * y + 0.42 * math.sqrt(max(0.0, 1 - x * x - y * y))


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.pixels: dict[tuple[int, int], Colour] = {}

    def dot(self, x: float, y: float, colour: Colour) -> Self:
        if 0 <= x < self.width and 0 <= y < self.height:
            self.pixels[int(x), int(y)] = colour
        return self

    def box(self, x: int, y: int, width: int, height: int, colour: Colour) -> Self:
        for row in range(y, y + height):
            for column in range(x, x + width):
                self.dot(column, row, colour)
        return self

    def stamp(self, text: str, x: int, y: int) -> Self:
        """Paints a text picture. Its rows are parted by white space, and a full stop is clear."""
        for row, line in enumerate(text.split()):
            for column, letter in enumerate(line):
                if letter != ".":
                    self.dot(x + column, y + row, KEY[letter])
        return self

    def oval(self, x: float, y: float, rx: float, ry: float) -> Iterator[tuple[int, int, float, float]]:
        """The pixels of an ellipse, each with its place on the unit disc."""
        for row in range(math.floor(y - ry), math.ceil(y + ry)):
            for column in range(math.floor(x - rx), math.ceil(x + rx)):
                u, v = (column + 0.5 - x) / rx, (row + 0.5 - y) / ry
                if u * u + v * v <= 1:
                    yield column, row, u, v

    def ball(self, x: float, y: float, rx: float, ry: float, colours: Ramp) -> Self:
        for column, row, u, v in self.oval(x, y, rx, ry):
            self.dot(column, row, shade(colours, lit(u, v)))
        return self

    def outline(self, colour: Colour = INK) -> Self:
        for x, y in list(self.pixels):
            for beside in (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1):
                if beside not in self.pixels:
                    self.dot(*beside, colour)
        return self

    def shadow(self, x: float, y: float, rx: float, ry: float) -> Self:
        """Puts a shadow beneath what is painted."""
        for column, row, _, _ in self.oval(x, y, rx, ry):
            if (column, row) not in self.pixels:
                self.dot(column, row, SHADOW)
        return self

    def image(self) -> Image.Image:
        image = Image.new("RGBA", (self.width, self.height))
        for place, colour in self.pixels.items():
            image.putpixel(place, colour)
        return image
