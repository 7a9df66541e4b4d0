"""The player and her staff: two layers with the same clips, facing down, up and right."""

from collections.abc import Callable

from canvas import Canvas
from sheet import Clip

HAT = """
......RRr.....
.....RRrrrm...
.....RRrr.mm..
....RRrrrm....
....RRrrrm....
...GGGYGggo...
.RRRRRrrrrrrm.
RRrrrrrrrrmmmm
"""
HEADS = {
    "down": "gossssssog GgS#SS#Sgo GgS#SS#Sgo .gsSSSSso.",
    "up": "gooooooooo GGgGGgGggo GGgGGgGggo .gGgGGggo.",
    "side": "goooossss. GGggSSS#S. GGgsSSS#SS gGgosSSSs.",
}
ROBES = {
    "down": "..RrGGrm.. .RRrrrrrm. SRdddGddms .RRrrrrrm. .GGGgggoo.",
    "up": "..RrGgrm.. .RRrgorrm. SRRrrrrrms .RRrrrrmm. .GGGgggoo.",
    "side": "..RRrrGG.. ..RRrrrm.. .RRddSSd.. .RRrrrrm.. GGGgggoo..",
}
STAFF = ".C. C*c cCb .b. GGo .W. .W. .w. .w. .w. .w. .w. .d."
GLINT = "...C... ....... ..C*C.. C.***.C ..C*C.. ....... ...C..."
# For each frame: how far the body sinks, the stride, and how high the staff is raised.
MOTIONS: dict[str, tuple[float, list[tuple[int, int, int]]]] = {
    "idle": (3, [(0, 0, 0), (1, 0, 0)]),
    "move": (10, [(0, 2, 1), (-1, 1, 2), (0, 0, 1), (0, -2, 1), (-1, -1, 2), (0, 0, 1)]),
    "attack": (10, [(1, 0, 0), (-1, 0, 4), (-1, 0, 6), (0, 0, 3)]),
}


def body(way: str, sink: int, stride: int, _raised: int) -> Canvas:
    canvas = Canvas(32, 32)
    if way == "side":
        canvas.stamp("dd. ddd", 15 - stride, 28).stamp("ww. WWw", 14 + stride, 28)
    else:
        canvas.stamp("ww ww Ww", 13, 27 - (stride > 0)).stamp("ww ww Ww", 17, 27 - (stride < 0))
    canvas.stamp(ROBES[way], 11, 23 + min(sink, 0)).stamp(HEADS[way], 11, 19 + sink)
    return canvas.stamp(HAT, 9, 11 + sink).outline()


def staff(way: str, _sink: int, stride: int, raised: int) -> Canvas:
    x = {"down": 21, "up": 8, "side": 21 + stride // 2}[way]
    canvas = Canvas(32, 32).stamp(STAFF, x, 17 - raised).outline()
    return canvas.stamp(GLINT, x - 2, 15 - raised) if raised > 4 else canvas


def vanish(hat_y: int, rows: int) -> Canvas:
    """She is gone, and the hat floats down on to the robe."""
    heap = " ".join(ROBES["up"].split()[-rows:])
    return Canvas(32, 32).stamp(heap, 11, 30 - rows).stamp(HAT, 9, hat_y).outline()


def directed(paint: Callable[[str, int, int, int], Canvas]) -> list[Clip]:
    return [
        Clip(f"{name}_{way}", fps, [paint(way, *pose) for pose in poses])
        for name, (fps, poses) in MOTIONS.items()
        for way in HEADS
    ]


def clips() -> list[Clip]:
    death = [vanish(y, rows) for y, rows in ((8, 5), (7, 4), (11, 3), (16, 2), (20, 2))]
    return [*directed(body), Clip("death", 7, death, loop=False)]


def staff_clips() -> list[Clip]:
    fallen = Canvas(32, 32).stamp("........G.Cc. dwwwwwWWGbC*C ........o.bc.", 17, 28).outline()
    return [*directed(staff), Clip("death", 7, [staff("down", 0, 0, 2), staff("down", 0, 0, 0), *[fallen] * 3], False)]
