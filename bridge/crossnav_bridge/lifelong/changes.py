"""A generated house after a change, with an episode that the change bears on."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import trimesh
from trimesh.transformations import translation_matrix

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.embedded.geometry import MAP_FROM_GLTF
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.houses import generate_house
from crossnav_bridge.houses.house import House
from crossnav_bridge.houses.plan import DOOR_HEIGHT
from crossnav_bridge.simulator import Instance, Simulator

STARTS, PLACES = 12, 400  # that are drawn
MOVED = 4.0  # m from every place where such a thing was
CLEAR = 0.2  # m of floor round a moved thing
ON_ROUTE, DETOUR = 0.6, 1.0  # m
APART = 1.5  # m from the start to what has changed


@dataclass(frozen=True)
class Change:
    truth: GroundTruth  # of the changed house
    start: Floats
    goal: str
    what: str


def move_objects(truth: GroundTruth, seed: int, goals: Sequence[str]) -> Iterator[Change]:
    """Each moves all things of one category to open floor elsewhere, the rarest category first."""
    starts = truth.simulator.random_points(STARTS, seed + 1)
    for goal in sorted(goals, key=lambda goal: len(truth.instances(goal))):
        things, scene = truth.instances(goal), generate_house(seed).scene
        taken = [(thing.low + thing.high) / 2 for thing in things]
        for thing in things:
            spots = truth.simulator.random_points(PLACES, seed)
            far = (spot for spot in spots if all(math.dist(spot, old) > MOVED for old in taken))
            if (spot := next((s for s in far if _fits(truth.simulator, thing, s)), None)) is None:
                break
            taken.append(spot)
            foot = np.append((thing.low + thing.high)[:2] / 2, thing.low[2])
            shift = translation_matrix(MAP_FROM_GLTF[:3, :3].T @ (spot - foot))
            scene.graph.update(thing.name, matrix=shift @ scene.graph[thing.name][0])
        else:
            changed = _truth_of(scene, truth)
            for start in starts:
                is_apart = all(math.dist(start, spot) > MOVED for spot in taken[len(things) :])
                if is_apart and changed.can_reach(start, goal):
                    yield Change(changed, start, goal, f"{len(things)} moved")
                    break


def close_routes(truth: GroundTruth, seed: int, goals: Sequence[str]) -> Iterator[Change]:
    """Each shuts a door or blocks a stair on the shortest way, where a longer way is left."""
    starts = truth.simulator.random_points(STARTS, seed + 2)
    barriers = list(_barriers(generate_house(seed)))
    for n in np.random.default_rng(seed).permutation(len(barriers)):
        what, corners = barriers[n]
        middle = MAP_FROM_GLTF[:3, :3] @ np.array([*corners.mean(axis=0)]) - [0, 0, DOOR_HEIGHT / 2]
        changed = None
        for goal, start in itertools.product(goals, starts):
            ends = _ends(truth, goal)
            before, there = truth.distance(start, ends), truth.distance(start, middle[None])
            if there < APART or not there + truth.distance(middle, ends) < before + ON_ROUTE:
                continue
            if changed is None:
                scene = generate_house(seed).scene
                scene.add_geometry(trimesh.creation.box(bounds=corners), "barrier.0")
                changed = _truth_of(scene, truth)
            is_longer = changed.distance(start, _ends(changed, goal)) > before + DETOUR
            if is_longer and changed.can_reach(start, goal):
                yield Change(changed, start, goal, what)
                break


def _barriers(house: House) -> Iterator[tuple[str, Floats]]:
    """Boxes in glTF axes."""
    for floor in house.floors:
        rects = [("door shut", door.opening.padded(0.03, -0.04)) for door in floor.doors]
        for what, (x0, z0, x1, z1) in rects + [("stair blocked", e) for e in floor.stair_ends]:
            yield what, np.array([[x0, floor.height, z0], [x1, floor.height + DOOR_HEIGHT, z1]])


def _ends(truth: GroundTruth, goal: str) -> Floats:
    return np.concatenate([truth.viewpoints(thing) for thing in truth.instances(goal)])


def _truth_of(scene: trimesh.Scene, old: GroundTruth) -> GroundTruth:
    return GroundTruth(EmbeddedSimulator(scene, old.protocol.agent), old.protocol)


def _fits(simulator: Simulator, thing: Instance, spot: Floats) -> bool:
    half = (thing.high - thing.low)[:2] / 2 + CLEAR
    for x, y in itertools.product(*(np.linspace(-side, side, 7) for side in half)):
        point = spot + np.array([x, y, 0.0])
        try:
            simulator.reset(point, 0.0)
        except CrossNavError:
            return False
        if math.dist(simulator.state[:3], point) > 0.04:
            return False
    return True
