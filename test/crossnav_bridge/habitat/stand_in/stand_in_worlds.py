"""The stand-in's scenes, in Habitat's axes: the recorded trace, and a scan made of boxes."""

import json
import math
import os
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

SAME = 2e-4
REACH = np.array([2.0, 4.0, 2.0])  # of snapping
NOWHERE = np.full(3, np.nan)


def load_world(scene_id, dataset):
    scene = Path(scene_id)
    assert scene.is_file(), f"ESP_CHECK failed: no scene {scene}"
    if scene.name.endswith(".basis.glb"):
        boxes = json.loads(scene.with_name("boxes.json").read_text())
        return Boxes(boxes, annotated=Path(dataset).is_file())
    stage = json.loads(scene.read_text()) if scene.suffix == ".json" else {}
    assert (stage.get("up"), stage.get("front")) == ([0, 1, 0], [0, 0, -1]), "it lies on its side"
    folder = Path(os.environ["STAND_IN_TRACE"])
    copies = _corners(scene.with_name(stage["render_asset"])) / _corners(
        folder / "duplex_shell.glb"
    )
    return Trace(folder, {1: "", 2: "_two_sided"}[copies])


def _corners(glb):
    raw = glb.read_bytes()
    tree = json.loads(raw[20 : 20 + int.from_bytes(raw[12:16], "little")])
    parts = (part for mesh in tree["meshes"] for part in mesh["primitives"])
    return sum(tree["accessors"][part["indices"]]["count"] for part in parts)


def _close(a, b):
    return np.abs(np.subtract(a, b)).max(axis=-1) < SAME


class Trace:
    """Replays what habitat-sim 0.3.3 did in duplex_shell.glb, and refuses all other questions."""

    objects = ()

    def __init__(self, folder, sides):
        self._sides = sides
        self._walk = json.loads((folder / "walk.json").read_text())
        self._depth = np.load(folder / "depth.npz")
        recorded = json.loads((folder / "geodesics.json").read_text())
        paths = [(p["start"], p["end"], p["distance"]) for p in recorded["unreachable"]]
        for pair in recorded["pairs"]:
            paths.append((pair["start"], pair["end"], pair["distance"]))
            paths.append((pair["end"], pair["start"], pair["reverse_distance"]))
        for query in recorded["multi_goal"]:
            for end, distance in zip(query["ends"], query["single_distances"], strict=True):
                paths.append((query["start"], end, distance))
        self._starts, self._ends, self._lengths = (
            np.array(column, dtype=float) for column in zip(*paths, strict=True)
        )
        known = np.concatenate([self._starts, self._ends, [self._walk["start"]["position"]]])
        self._known = known[np.abs(known).max(axis=1) < 50]

    def navmesh(self, settings):
        for name, value in self._walk["navmesh"].items():
            assert name == "other_settings" or getattr(settings, name) == value, name
        return self

    def snap(self, point):
        """A recorded point from right above or below it; elsewhere in the building, a floor."""
        for known in self._known[_close(self._known[:, ::2], point[::2])]:
            if abs(known[1] - point[1]) < 1.2:
                return known
        if (np.abs(point - np.clip(point, 0, [8.8, 6.5, 17.8])) > REACH).any():
            return NOWHERE
        return [point[0], 0.05 if point[1] < 1.6 else 3.15, point[2]]

    def distance(self, start, end):
        found = self._lengths[_close(self._starts, start) & _close(self._ends, end)]
        assert len(found), f"the path from {start} to {end} was not recorded"
        return found[0]

    def move(self, position, step, sliding):
        before = self._walk["start"]
        for after in self._walk["runs"]["sliding_on" if sliding else "sliding_off"]:
            asked = Rotation.from_quat(before["rotation"]).apply([0, 0, -0.25])
            same = _close(before["position"], position) and _close(asked, step)
            if same and after["action"] == "move_forward":
                return np.array(after["position"]), after["collided"]
            before = after
        raise AssertionError(f"the step {step} from {position} was not recorded")

    def render(self, position, rotation, height, width, hfov):
        name = {(128, 128, 90): "128", (120, 160, 79): "160x120"}[height, width, hfov]
        for index, step in enumerate(self._depth[f"steps_{name}"]):
            state = self._walk["runs"]["sliding_on"][step]
            turn = rotation.inv() * Rotation.from_quat(state["sensor_rotation"])
            if _close(state["sensor_position"], position) and turn.magnitude() < SAME:
                return self._depth[f"depth_{name}{self._sides}"][index], None
        raise AssertionError(f"the view from {position} was not recorded")


class Boxes:
    """Rows of number, label, low and high corner. Floors and stairs are island 0."""

    CELL = 0.05

    def __init__(self, boxes, annotated):
        self._numbers = np.array([box[0] for box in boxes])
        self._low, self._high = (np.array([box[i] for box in boxes], dtype=float) for i in (2, 3))
        self._islands = [0 if box[1] in ("floor", "stairs") else i for i, box in enumerate(boxes)]
        self.objects = [(0, "Unknown", (0, 0, 0), (0, 0, 0)), *boxes] if annotated else []

    def navmesh(self, settings):
        self._body = settings
        points, islands = [], []
        for low, high, island in zip(self._low, self._high, self._islands, strict=True):
            x, z = np.mgrid[low[0] : high[0] : self.CELL, low[2] : high[2] : self.CELL]
            top = np.column_stack([x.ravel(), np.full(x.size, high[1]), z.ravel()])
            points += list(top[self._has_room(top)])
            islands += [island] * (len(points) - len(islands))
        self.points, self._island_of = np.array(points), np.array(islands)
        self._tree = KDTree(self.points)
        self.areas = np.bincount(islands) * self.CELL**2
        return self

    def _has_room(self, points):
        body = self._body
        low = self._low - [body.agent_radius, body.agent_height, body.agent_radius]
        high = self._high + np.array([body.agent_radius, -body.agent_max_climb, body.agent_radius])
        return ~((points[:, None] > low) & (points[:, None] < high)).all(axis=2).any(axis=1)

    def _nearest(self, point):
        return self._tree.query(point)[1]

    def snap(self, point):
        nearest = self.points[self._nearest(point)]
        if (np.abs(nearest - point)[::2] <= self.CELL / 2 + SAME).all():
            nearest = np.array([point[0], nearest[1], point[2]])
        return nearest if (np.abs(nearest - point) <= REACH).all() else NOWHERE

    def island(self, point):
        return int(self._island_of[self._nearest(point)])

    def distance(self, start, end):
        """The straight line, from wherever the ends are held."""
        return math.dist(start, end) if self.island(start) == self.island(end) else math.inf

    def move(self, position, step, sliding):
        blocked = not self._has_room((position + step)[None])[0]
        return (position if blocked else position + step), blocked

    def render(self, position, rotation, height, width, hfov):
        focal = width / 2 / math.tan(math.radians(hfov) / 2)
        v, u = np.mgrid[:height, :width] + 0.5
        rays = np.stack([u - width / 2, height / 2 - v, np.full_like(u, -focal)], axis=-1) / focal
        inverse = 1 / (rotation.apply(rays.reshape(-1, 3)).T.astype(np.float32, order="C") + 1e-12)
        depth, semantic = np.full(u.size, np.inf, np.float32), np.zeros(u.size, int)
        corners = (np.stack([self._low, self._high], axis=1) - position).astype(np.float32)
        for number, (low, high) in zip(self._numbers, corners, strict=True):
            a, b = low[:, None] * inverse, high[:, None] * inverse
            near = np.minimum(a, b).max(axis=0)
            hit = (near > 0) & (near < np.maximum(a, b).min(axis=0)) & (near < depth)
            depth[hit], semantic[hit] = near[hit], number
        return np.nan_to_num(depth, posinf=0).reshape(u.shape), semantic.reshape(u.shape)
