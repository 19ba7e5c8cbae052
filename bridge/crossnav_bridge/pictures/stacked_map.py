"""Draws the floors one above another, seen from a corner and pulled well apart."""

import math

import numpy as np
from PIL import Image, ImageDraw

from crossnav.arrays import Bools, Floats
from crossnav_bridge.pictures import style
from crossnav_bridge.pictures.floor_plans import Building, FloorPlan, KnownCells

TURN = math.radians(24)
FORESHORTENING = 0.5
WALL_HEIGHT = 0.3  # metres, as drawn
MARGIN = 12  # pixels


class StackedMap:
    """A fixed view of a building that fits a picture of `size`."""

    def __init__(self, building: Building, size: tuple[int, int]) -> None:
        self._building, self._size = building, size
        long_side_across = math.pi / 2 if building.shape[0] > building.shape[1] else 0.0
        cos, sin = math.cos(TURN + long_side_across), math.sin(TURN + long_side_across)
        ground = np.array([[cos, -sin], [-sin * FORESHORTENING, -cos * FORESHORTENING]])
        depth = np.ptp(building.points[:, :2] @ ground[1])
        storey = min(np.diff(building.levels), default=math.inf)
        self._view = np.column_stack([ground, [0.0, -max(1.0, 0.8 * depth / storey)]])
        flat = building.points @ self._view.T
        extent = np.maximum(np.ptp(flat, axis=0), 4.0)
        self.scale = float(((np.array(size) - 2 * MARGIN) / extent).min())  # pixels per metre
        self._view *= self.scale
        self._shift = (np.array(size) - (flat.min(axis=0) + flat.max(axis=0)) * self.scale) / 2

    def project(self, points: Floats) -> Floats:
        """Pixels, (..., 2), of map points, (..., 3)."""
        return points @ self._view.T + self._shift

    def on_floor(self, point: Floats) -> Floats:
        """The pixel of the floor under an object."""
        level = self._building.levels[self._building.floor_below(point[2:3])[0]]
        return self.project(np.array([point[0], point[1], level]))

    def draw(self, cells: KnownCells) -> Image.Image:
        image = Image.new("RGB", self._size, style.BACKGROUND)
        plans, stairs = self._building.plans(cells)
        starts_on = self._building.floor_below(stairs[:, 2] - 0.25)
        for floor, plan in enumerate(plans):
            self._draw_floor(image, plan, self._building.levels[floor])
            self._draw_stairs(image, stairs[starts_on == floor])
        return image

    def _draw_floor(self, image: Image.Image, plan: FloorPlan, level: float) -> None:
        image.paste(style.FLOOR, mask=self._warp(plan.ground, level))
        image.paste(style.FURNITURE, mask=self._warp(plan.furniture, level))
        edges = self._warp(plan.edges, level)
        if box := edges.getbbox():
            edges, height = edges.crop(box), round(WALL_HEIGHT * self.scale)
            for rise in range(height + 1):
                colour = style.WALL if rise == height else style.WALL_SIDE
                image.paste(colour, (box[0], box[1] - rise), edges)

    def _warp(self, mask: Bools, level: float) -> Image.Image:
        plan_from_pixel = np.linalg.inv(self._view[:, :2] * self._building.cell_size)
        corner = self.project(np.array([*self._building.corner, level]))
        affine = np.column_stack([plan_from_pixel, -plan_from_pixel @ corner]).ravel().tolist()
        plan = Image.fromarray(mask.astype(np.uint8) * 255)
        return plan.transform(self._size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)

    def _draw_stairs(self, image: Image.Image, cells: Floats) -> None:
        draw = ImageDraw.Draw(image)
        half = 0.6 * self._building.cell_size * self.scale
        riser = -0.15 * self._view[1, 2]
        for x, y in self.project(cells[np.argsort(cells[:, 2], kind="stable")]):
            draw.rectangle((x - half, y, x + half, y + riser), style.STAIRS_SIDE)
        for x, y in self.project(cells):
            draw.rectangle((x - half, y - half / 2, x + half, y + half / 2), style.STAIRS)
