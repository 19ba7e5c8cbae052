"""Draws the floors one above another, seen from a corner and pulled well apart."""

import math

import numpy as np
from PIL import Image, ImageDraw

from crossnav.arrays import Bools, Floats
from crossnav_bridge.pictures import style
from crossnav_bridge.pictures.floor_plans import Building, FloorPlan, KnownCells

TURNS = (20, 35, 55, 70, 110, 125, 145, 160)  # degrees; the one that draws largest is used
FORESHORTENINGS = (0.45, 0.55, 0.65, 0.75)
WALL_HEIGHT = 0.3  # metres, as drawn
MARGIN = 12  # pixels


class StackedMap:
    """A fixed view of a building that fits a picture of `size`."""

    def __init__(self, building: Building, size: tuple[int, int]) -> None:
        self._building, self._size = building, size
        views = [_view(building, turn, squash) for turn in TURNS for squash in FORESHORTENINGS]
        self._view = max((self._fit(view) for view in views), key=_area_of_a_square_metre)
        self._scale = float(np.linalg.norm(self._view[0]))  # pixels per metre
        flat = building.points @ self._view.T
        self._shift = (np.array(size) - flat.min(axis=0) - flat.max(axis=0)) / 2

    def project(self, points: Floats) -> Floats:
        """Pixels, (..., 2), of map points, (..., 3)."""
        return points @ self._view.T + self._shift

    def on_floor(self, point: Floats) -> Floats:
        """The pixel of the floor under an object."""
        level = self._building.levels[self._building.floor_below(point[2:3])[0]]
        return self.project(np.array([point[0], point[1], level]))

    def shows(self, point: Floats) -> bool:
        """Whether a place is on a floor, and so does not hang in the air in this view."""
        return bool(self._building.on_a_floor(point[None])[0])

    def draw(self, cells: KnownCells) -> Image.Image:
        image = Image.new("RGB", self._size, style.BACKGROUND)
        plans, steps, confirmed = self._building.plans(cells)
        starts_on = self._building.floor_below(steps[:, 2] - 0.25)
        for floor, plan in enumerate(plans):
            self._draw_floor(image, plan, self._building.levels[floor])
            self._draw_steps(image, steps[starts_on == floor], confirmed[starts_on == floor])
        return image

    def _fit(self, view: Floats) -> Floats:
        extent = np.maximum(np.ptp(self._building.points @ view.T, axis=0), 4.0)
        return view * ((np.array(self._size) - 2 * MARGIN) / extent).min()

    def _draw_floor(self, image: Image.Image, plan: FloorPlan, level: float) -> None:
        image.paste(style.FLOOR, mask=self._warp(plan.ground, level))
        image.paste(style.FURNITURE, mask=self._warp(plan.furniture, level))
        edges = self._warp(plan.edges, level)
        if box := edges.getbbox():
            edges, height = edges.crop(box), round(WALL_HEIGHT * self._scale)
            for rise in range(height + 1):
                colour = style.WALL if rise == height else style.WALL_SIDE
                image.paste(colour, (box[0], box[1] - rise), edges)

    def _warp(self, mask: Bools, level: float) -> Image.Image:
        plan_from_pixel = np.linalg.inv(self._view[:, :2] * self._building.cell_size)
        corner = self.project(np.array([*self._building.corner, level]))
        affine = np.column_stack([plan_from_pixel, -plan_from_pixel @ corner]).ravel().tolist()
        plan = Image.fromarray(mask.astype(np.uint8) * 255)
        return plan.transform(self._size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)

    def _draw_steps(self, image: Image.Image, cells: Floats, confirmed: Bools) -> None:
        """All the risers first, so that treads show even on a flight seen from behind."""
        draw = ImageDraw.Draw(image)
        half = 0.55 * self._building.cell_size * self._scale
        riser = -0.17 * self._view[1, 2]
        marks = list(zip(self.project(cells), confirmed, strict=True))
        for (x, y), is_stairs in marks:
            colour = style.STAIRS_SIDE if is_stairs else style.FLOOR
            draw.rectangle((x - half, y, x + half, y + riser), colour)
        for (x, y), is_stairs in marks:
            colour = style.STAIRS if is_stairs else style.WALL_SIDE
            draw.rectangle((x - half, y - half / 2, x + half, y + half / 2), colour)


def _view(building: Building, turn_degrees: float, foreshortening: float) -> Floats:
    """The matrix, (2, 3), from a map point to the picture's right and down, in metres."""
    cos, sin = math.cos(math.radians(turn_degrees)), math.sin(math.radians(turn_degrees))
    ground = np.array([[cos, -sin], [-sin * foreshortening, -cos * foreshortening]])
    flat = building.points[:, :2] @ ground.T
    strips = (flat[:, 0] - flat[:, 0].min()).astype(int)  # upright, a metre wide
    floors = building.floor_of(building.points[:, 2])
    near = np.full((len(building.levels), strips.max() + 1), -np.inf)
    far = -near
    np.maximum.at(near, (floors, strips), flat[:, 1])
    np.minimum.at(far, (floors, strips), flat[:, 1])
    overlaps = (near[1:] - far[:-1]).max(axis=1) + WALL_HEIGHT
    stretch = (overlaps / np.diff(building.levels)).max(initial=1.0)
    return np.column_stack([ground, [0.0, -stretch]])


def _area_of_a_square_metre(view: Floats) -> float:
    return abs(float(np.linalg.det(view[:, :2])))
