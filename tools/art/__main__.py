"""Draws the demo's art into godot_project. Run `python3 tools/art`; it needs Python 3.11 and Pillow."""

from pathlib import Path

from PIL import Image

import items
import robot
import scenery
import sheet
import wizard
from canvas import Canvas
from palette import AMBER, LEAF, ROSE, VIOLET
from slime import Slime

PROJECT = Path(__file__).resolve().parents[2] / "godot_project"


def main() -> None:
    art = PROJECT / "art"
    sheets = {
        "slime": Slime(ROSE).clips(),
        "king_slime": Slime(VIOLET, size=44, crowned=True).clips(),
        "robot": robot.clips(),
        "wizard": wizard.clips(),
        "staff": wizard.staff_clips(),
        "gem": items.pickup(items.GEM, 3),
        "heart": items.pickup(items.HEART, 2),
        "fireball": items.fireball(),
        "blade": items.blade(),
        "health_bar": items.health_bar(),
    }
    stills = {
        "ground": scenery.ground(),
        "oak": scenery.oak(LEAF),
        "maple": scenery.oak(AMBER),
        "pine": scenery.pine(),
        "wall": scenery.wall(),
        "shadow": Canvas(16, 6).shadow(8, 3, 8, 3),
    }
    for name, clips in sheets.items():
        sheet.image(clips).save(art / f"{name}.png")
        (art / f"{name}.tres").write_text(sheet.sprite_frames(clips, f"res://art/{name}.png"))
    for name, canvas in stills.items():
        canvas.image().save(art / f"{name}.png")
    icon = sheets["slime"][0].frames[0].image().crop((3, 6, 21, 24))
    icon.resize((144, 144), Image.Resampling.NEAREST).save(art / "icon.png")
    (PROJECT / "examples/sheets/robot.json").write_text(sheet.aseprite_json(sheets["robot"], "../../art/robot.png"))


main()
