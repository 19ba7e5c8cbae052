"""The animation of an episode: the camera beside the growing map."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageColor, ImageDraw, ImageFont

from crossnav.actions import Action
from crossnav.messages import Cells, Command, Decision
from crossnav_bridge.pictures import style
from crossnav_bridge.pictures.floor_plans import Building, KnownCells
from crossnav_bridge.pictures.map_marks import draw_marks
from crossnav_bridge.pictures.stacked_map import StackedMap
from crossnav_bridge.scoring import EpisodeResult

SIZE = (880, 464)
CAMERA = 352  # the side of the camera's square, in pixels
CAMERA_AT = (16, 56)
MAP_SIZE, MAP_AT = (496, 412), (376, 48)
MAX_FRAMES = 120
MAX_BYTES = 4_000_000
FRAME_MS, FIND_MS, END_MS = 160, 1400, 3000


@dataclass(frozen=True)
class Moment:
    """One step of the episode, before its action was taken."""

    camera: bytes  # a JPEG
    goal: str
    cells: Cells  # those that changed
    decision: Decision
    command: Command


def animate(moments: list[Moment], building: Building, result: EpisodeResult) -> bytes:
    """A GIF of at most about MAX_BYTES."""
    ends = (np.cumsum([stage.steps for stage in result.stages]) - 1).tolist()
    shown = choose_steps([moment.command.action for moment in moments], ends, MAX_FRAMES)
    stacked, cells = StackedMap(building, MAP_SIZE), KnownCells()
    frames = {}
    for step, moment in enumerate(moments):
        cells.update(moment.cells)
        if step in shown:
            picture = stacked.draw(cells)
            draw_marks(picture, stacked, result, step, moment.decision, moment.command)
            frames[step] = _compose(moment, picture, result, step, ends)
    palette = _palette(list(frames.values()))
    frames = {s: f.quantize(palette=palette, dither=Image.Dither.NONE) for s, f in frames.items()}
    gif = _encode(frames, ends)
    if len(gif) > MAX_BYTES:
        kept = np.linspace(0, len(shown) - 1, int(len(shown) * 0.9 * MAX_BYTES / len(gif)))
        steps = {shown[round(index)] for index in kept} | set(ends)
        gif = _encode({step: frames[step] for step in shown if step in steps}, ends)
    return gif


def choose_steps(actions: list[Action], ends: list[int], count: int) -> list[int]:
    """The goals' last steps, and `count` evenly spread ones that look ahead where they can."""
    chosen = set(ends)
    for steps in np.array_split(np.arange(len(actions)), min(count, len(actions))):
        ahead = [step for step in steps if actions[step] == Action.FORWARD]
        chosen.add(int((ahead or steps)[-1]))
    return sorted(chosen)


def _compose(
    moment: Moment, picture: Image.Image, result: EpisodeResult, step: int, ends: list[int]
) -> Image.Image:
    frame = Image.new("RGB", SIZE, style.BACKGROUND)
    frame.paste(picture, MAP_AT)
    camera = Image.open(io.BytesIO(moment.camera))
    corners = Image.new("L", camera.size)
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, camera.width - 1, camera.height - 1), 10, 255)
    frame.paste(camera, (CAMERA_AT[0], CAMERA_AT[1] + (CAMERA - camera.height) // 2), corners)

    draw = ImageDraw.Draw(frame)
    current = int(np.searchsorted(ends, step))
    stage, left = result.stages[current], float(CAMERA_AT[0])
    draw.text((left, 28), "Find", style.MUTED, _font(16), "lm")
    left += 46
    for index in range(len(result.goals)):
        left = _draw_goal(draw, left, result, index, current, step == ends[current]) + 8
    _draw_legend(draw)

    name, colour = style.MODES[moment.decision.mode]
    if step == ends[current]:
        failure = stage.outcome.value.replace("_", " ").capitalize()
        name = f"Found: {style.goal_label(moment.goal)}" if stage.succeeded else failure
        colour = style.goal_colour(current) if stage.succeeded else style.POI
    x, y = CAMERA_AT[0], CAMERA_AT[1] + CAMERA + 28
    draw.ellipse((x + 2, y - 6, x + 14, y + 6), colour)
    draw.text((x + 24, y), name, colour, _font(16, bold=True), "lm")
    draw.text((x + CAMERA, y), f"step {step + 1}", style.MUTED, _font(14), "rm")
    return frame


def _draw_goal(
    draw: ImageDraw.ImageDraw,
    left: float,
    result: EpisodeResult,
    index: int,
    current: int,
    ending: bool,
) -> float:
    """A goal's chip; gives its right edge. The robot has not been told the later goals."""
    colour, label = style.goal_colour(index), style.goal_label(result.goals[index])
    if index > current:
        label, fill, ink = "?", style.PANEL, style.MUTED
    elif index < current or (ending and result.stages[index].succeeded):
        label, fill, ink = f"✓ {label}", style.PANEL, colour
    else:
        fill, ink = colour, style.BACKGROUND
    right = left + draw.textlength(label, _font(15, bold=True)) + 26
    draw.rounded_rectangle((left, 14, right, 42), 14, fill)
    draw.text(((left + right) / 2, 28), label, ink, _font(15, bold=True), "mm")
    return right


def _draw_legend(draw: ImageDraw.ImageDraw) -> None:
    right = SIZE[0] - 16.0
    for name, colour in (
        ("POI", style.POI),
        ("frontier", style.FRONTIER),
        ("stairs", style.STAIRS),
    ):
        draw.text((right, 28), name, style.MUTED, _font(13), "rm")
        right -= draw.textlength(name, _font(13)) + 6
        draw.ellipse((right - 8, 24, right, 32), colour)
        right -= 22


@cache
def _font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), size)


def _palette(frames: list[Image.Image]) -> Image.Image:
    """One palette for all frames, so that what stays the same costs nothing and never flickers."""
    inks = [style.TEXT, style.MUTED, style.FLOOR, style.FURNITURE, style.WALL, style.STAIRS]
    inks += [style.WALL_SIDE, style.STAIRS_SIDE, style.FRONTIER, style.POI, *style.GOAL_COLOURS]
    dark = np.array(ImageColor.getrgb(style.BACKGROUND))
    colours = [*dark, *ImageColor.getrgb(style.PANEL)]
    for ink in inks:
        for share in (1.0, 0.8, 0.6, 0.4, 0.2):
            colours += [*(dark + share * (ImageColor.getrgb(ink) - dark)).round()]
    left, top = CAMERA_AT
    views = [np.asarray(f)[top : top + CAMERA : 6, left : left + CAMERA : 6] for f in frames]
    sample = Image.fromarray(np.concatenate(views))
    photo = sample.quantize(255 - len(colours) // 3, Image.Quantize.MAXCOVERAGE, kmeans=2)
    palette = Image.new("P", (1, 1))
    palette.putpalette([*map(int, colours), *(photo.getpalette() or [])][: 3 * 255])
    return palette


def _encode(frames: dict[int, Image.Image], ends: list[int]) -> bytes:
    durations = [FIND_MS if step in ends else FRAME_MS for step in frames]
    durations[-1] = END_MS
    first, *rest = frames.values()
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return gif.getvalue()
