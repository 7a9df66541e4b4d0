"""The colours of all the art. A ramp runs from shadow to light."""

Colour = tuple[int, int, int, int]
Ramp = tuple[Colour, ...]


def ramp(codes: str) -> Ramp:
    return tuple((int(code[:2], 16), int(code[2:4], 16), int(code[4:], 16), 255) for code in codes.split())


INK, WHITE = ramp("1b1426 fffaf2")
SHADOW: Colour = (12, 16, 34, 90)
STEEL = ramp("3b4466 66769e 9fb1cf e3ecf5")
ROSE = ramp("8a2160 c9387c f2649b ffa6c1")
VIOLET = ramp("3a2470 5f3bb0 8f63e0 c4a2ff")
CYAN = ramp("14708f 22b8cf 7ff0f0")
GOLD = ramp("a8502a e8872e ffc74a fff3b0")
RED = ramp("6e1a33 b82e3e ee5250")
LEAF = ramp("17393a 205a45 33804a 5ca851 9bd063")
PINE = ramp("142f3b 1a4a4a 246b58 3c9168 72bd7c")
AMBER = ramp("5c2a35 94412f c96a2e eb9c3a fcd265")
GRASS = ramp("2f5548 345e4b 3a674e 4a7f55 65a060")
WOOD = ramp("3d2630 66402f 93623d")
SKIN = ramp("d98f6b ffd0a0")

# What the characters of a text picture stand for.
KEY: dict[str, Colour] = {
    "#": INK,
    "*": WHITE,
    **dict(zip("1234", STEEL)),
    **dict(zip("bcC", CYAN)),
    **dict(zip("ogGY", GOLD)),
    **dict(zip("mrR", RED)),
    **dict(zip("dwW", WOOD)),
    **dict(zip("sS", SKIN)),
}
