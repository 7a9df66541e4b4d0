"""The robot, which faces right, in frames laid out like the slime's."""

from canvas import Canvas
from sheet import Clip

HEAD = """
.44444443.
4433333332
433#######
323#E##E##
323#E##E##
233#######
.22222221.
"""
BODY = "1111111 3443332 333gG32 2222221"
LEG = "21. 332"
FAR_LEG = "11. 221"
FIST = "GG go"
BIG_FIST = "YGG GGg ggo"
SPARK = ".Y. Y*Y .Y."
BLAST = "..G.G.. .GYYYG. GY***YG .Y***Y. GY***YG .GYYYG. ..G.G.."
SCRAP = "..34g3... .3332231. 221222112"


def head(canvas: Canvas, x: int, y: int, eyes: str, bulb: str) -> None:
    canvas.stamp(HEAD.replace("E", eyes), x, y).stamp(f"{bulb} 2", x + 3, y - 2)


def pose(bob: int = 0, lean: int = 0, step: int = 0, lift: int = 0, reach: int = 0, eyes: str = "C", bulb: str = "R") -> Canvas:
    canvas = Canvas(24, 24)
    canvas.stamp(FAR_LEG, 12 - step, 20 - max(0, -lift)).stamp("11 11", 12 - step // 2, 18)
    canvas.stamp("22 22", 9 + step // 2, 18).stamp(LEG, 9 + step, 20 - max(0, lift))
    canvas.stamp("go oo", 15 + lean // 2 + step // 2, 16 + bob).stamp(BODY, 8 + lean // 2, 15 + bob)
    head(canvas, 7 + lean, 8 + bob, eyes, bulb)
    if reach > 0:
        canvas.stamp(("32" * 5)[:reach], 11, 17 + bob).stamp(BIG_FIST, 11 + reach, 16 + bob)
    else:
        canvas.stamp(BIG_FIST if reach else FIST, 7 + reach - step // 2, 16 + bob)
    return canvas.outline().shadow(12, 21.5, 8, 2.5)


def wreck(x: int, y: int) -> Canvas:
    canvas = Canvas(24, 24).stamp(SCRAP, 10, 19).stamp(FIST, 20, 20)
    head(canvas, x, y, "1", "m")
    return canvas.outline().shadow(12, 21.5, 10, 2.5)


def clips() -> list[Clip]:
    strides = (0, 2, 0), (0, 1, -1), (-1, 0, -1), (0, -2, 0), (0, -1, 1), (-1, 0, 1)
    wind_up = [pose(0, -1, 1, reach=-1, eyes="R"), pose(1, -2, 1, reach=-3, eyes="R"), pose(0, 1, -1, reach=5, eyes="R")]
    hit = pose(0, 2, -2, reach=9, eyes="R").stamp(SPARK, 21, 13)
    fall = [wreck(6, 4).stamp(BLAST, 9, 13), wreck(4, 7).stamp(SPARK, 16, 13), wreck(2, 15), wreck(1, 13), wreck(1, 15)]
    return [
        Clip("idle", 4, [pose(), pose(bulb="Y"), pose(1, bulb="Y"), pose(1)]),
        Clip("move", 10, [pose(bob, 1, step, lift) for bob, step, lift in strides]),
        Clip("attack", 10, [*wind_up, hit, pose(0, 2, -2, reach=7, eyes="R"), pose(reach=3, eyes="R")]),
        Clip("death", 12, [pose(-1, -2, eyes="*").stamp(SPARK, 16, 6), *fall], loop=False),
        Clip("hurt", 8, [pose(-1, -2, 1, eyes="*"), pose(1, -1, 1, eyes="G")], loop=False),
    ]
