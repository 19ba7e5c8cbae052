"""What is drawn over the animation's map: the trail, the plan, the candidates and the robot."""

import numpy as np
from PIL import Image, ImageDraw

from crossnav.arrays import Floats
from crossnav.messages import Command, Decision
from crossnav_bridge.pictures import style
from crossnav_bridge.pictures.stacked_map import StackedMap
from crossnav_bridge.scoring import EpisodeResult

ZOOM = 2  # drawn larger and reduced, for smooth edges


def draw_marks(
    picture: Image.Image,
    view: StackedMap,
    result: EpisodeResult,
    step: int,
    decision: Decision,
    command: Command,
) -> None:
    layer = Image.new("RGBA", (picture.width * ZOOM, picture.height * ZOOM))
    draw = ImageDraw.Draw(layer)

    def line(points: Floats, colour: str, width: float) -> None:
        pixels = (view.project(points) * ZOOM).ravel().tolist()
        draw.line(pixels, colour, round(width * ZOOM), "curve")

    def dot(pixel: Floats, radius: float, colour: str, ring: str = style.BACKGROUND) -> None:
        box = np.concatenate([pixel - radius, pixel + radius]) * ZOOM
        draw.ellipse(box.tolist(), colour, ring, round(radius / 4 * ZOOM))

    for candidate in decision.candidates:
        colour = style.KIND_COLOURS[candidate.kind]
        if colour == style.POI:
            dot(view.on_floor(candidate.position), 4.5, colour)
        elif view.shows(candidate.position):
            dot(view.project(candidate.position), 2.5, colour)
    if len(command.path) > 1:
        line(command.path, style.TEXT, 1.0)

    finds = []
    for index, stage in enumerate(result.stages):
        poses = np.array(stage.trajectory[: step + 1])
        line(poses[:, :3], style.goal_colour(index), 2.0)
        if stage.succeeded and step >= stage.steps - 1:
            finds.append((view.on_floor(np.array(stage.found)), style.goal_colour(index)))
        if (step := step - stage.steps) < 0:
            break

    feet, yaw = poses[-1, :3], poses[-1, 3]
    angles = yaw + np.radians(np.linspace(-45, 45, 7))
    fan = feet + 1.5 * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(7)])
    draw.polygon((view.project(np.vstack([feet, fan])) * ZOOM).ravel().tolist(), f"{style.TEXT}70")
    for foot, colour in finds:
        head = foot - (0, 15)
        draw.line((np.concatenate([foot, head]) * ZOOM).tolist(), style.TEXT, ZOOM + 1)
        dot(head, 6.5, colour, style.TEXT)
    dot(view.project(feet), 5.5, style.TEXT)
    layer = layer.reduce(ZOOM)
    picture.paste(layer, mask=layer)
