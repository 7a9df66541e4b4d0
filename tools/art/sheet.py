"""Lays clips out one to a row, and describes the sheet as a SpriteFrames or as Aseprite's JSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image

from canvas import Canvas


@dataclass
class Clip:
    name: str
    fps: float
    frames: list[Canvas]
    loop: bool = True


def cells(clips: list[Clip]) -> Iterator[tuple[Clip, int, int, int]]:
    """Each frame's clip, number and top left corner."""
    for row, clip in enumerate(clips):
        for number, frame in enumerate(clip.frames):
            yield clip, number, number * frame.width, row * frame.height


def image(clips: list[Clip]) -> Image.Image:
    first = clips[0].frames[0]
    sheet = Image.new("RGBA", (first.width * max(len(clip.frames) for clip in clips), first.height * len(clips)))
    for clip, number, x, y in cells(clips):
        sheet.paste(clip.frames[number].image(), (x, y))
    return sheet


def sprite_frames(clips: list[Clip], image_path: str) -> str:
    parts = ['[gd_resource type="SpriteFrames" format=3]', f'[ext_resource type="Texture2D" path="{image_path}" id="1"]']
    for clip, number, x, y in cells(clips):
        frame = clip.frames[number]
        parts.append(
            f'[sub_resource type="AtlasTexture" id="{clip.name}_{number}"]\n'
            f'atlas = ExtResource("1")\nregion = Rect2({x}, {y}, {frame.width}, {frame.height})'
        )
    entries = []
    for clip in clips:
        textures = (f'SubResource("{clip.name}_{number}")' for number in range(len(clip.frames)))
        frames = ",\n".join(f'{{"duration": 1.0, "texture": {texture}}}' for texture in textures)
        loop = json.dumps(clip.loop)
        entries.append(f'{{\n"frames": [{frames}],\n"loop": {loop},\n"name": &"{clip.name}",\n"speed": {clip.fps:.1f}\n}}')
    return "\n\n".join([*parts, f"[resource]\nanimations = [{', '.join(entries)}]\n"])


def aseprite_json(clips: list[Clip], image_path: str) -> str:
    frames: list[str] = []
    tags: list[str] = []
    for clip, number, x, y in cells(clips):
        if number == 0:
            tag = {"name": clip.name, "from": len(frames), "to": len(frames) + len(clip.frames) - 1}
            tags.append(json.dumps(tag | {"direction": "forward"} | ({} if clip.loop else {"repeat": "1"})))
        box = {"x": x, "y": y, "w": clip.frames[number].width, "h": clip.frames[number].height}
        frames.append(json.dumps({"filename": str(len(frames)), "frame": box, "duration": round(1000 / clip.fps)}))
    listed = ",\n  ".join
    return f'{{"frames": [\n  {listed(frames)}\n], "meta": {{"image": "{image_path}", "frameTags": [\n  {listed(tags)}\n]}}}}\n'
