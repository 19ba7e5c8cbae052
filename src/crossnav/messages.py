"""What the stages tell each other. Each message answers the frame whose id it carries."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from crossnav.actions import Action, Outcome
from crossnav.arrays import Bools, Floats, Ints


def _nowhere() -> Floats:
    return np.zeros((0, 3), np.float32)


class VoxelState(IntEnum):
    """The seven states of an observed voxel, and the lack of one."""

    UNKNOWN = 0
    OCCUPIED = 1
    TRAVERSABLE = 2
    TRAVERSABLE_STAIR = 3
    TRAVERSABLE_FAKE = 4
    STAIR = 5
    STAIR_EXPANDED = 6
    FAKE_STAIR = 7


class Mode(IntEnum):
    IDLE = 0
    BASIC_EXPLORE = 1
    STAIR_EXPLORE = 2
    POI_NAVIGATION = 3


class Kind(IntEnum):
    """The kinds of place worth going to."""

    TRAVERSABLE_FRONTIER = 0
    DESCEND_FRONTIER = 1
    ASCENT_FRONTIER = 2
    STAIR_FRONTIER = 3
    HISTORY_POI = 4
    LIVE_POI = 5


@dataclass(frozen=True)
class Candidate:
    """A frontier or a point of interest."""

    kind: Kind
    position: Floats  # (3,): on the ground for a frontier, on the object for a POI
    direction: Floats  # (3,): the way to look, past a frontier or along the sight line to a POI
    strength: float  # cells of a frontier, risers of a flight, evidence or chance for a POI


@dataclass(frozen=True)
class Cells:
    """Places to stand, one row each. An id names the same voxel for the life of the map."""

    ids: Ints  # (N,) int32
    positions: Floats  # (N, 3) float32: the voxel's centre in x and y, the surface's height in z
    states: Ints  # (N,) uint8 VoxelState of the supporting voxel; UNKNOWN for a cell that is gone
    links: Ints  # (N, 8) int32: the next cell in each compass direction, or -1
    distances: Floats  # (N, 3) float32: metres to the nearest obstacle, drop and unseen ground
    sides: Ints  # (N, 8) uint8: what lies in each direction, one of walk_graph's kinds of side
    walls: Ints  # (N, 8, 2) uint8: a wall's point: 128 + 64ths of a voxel off its column's middle


@dataclass(frozen=True)
class FloorPlan:
    """The surroundings from above, at the height of the feet."""

    corner: Floats  # (3,) where x and y are least
    square: float  # m
    tops: Ints  # (N, N) uint8, by x and y; see mapping.floor_plan


@dataclass(frozen=True)
class MapUpdate:
    """From voxel mapping: what one frame changed."""

    frame_id: int
    cells: Cells
    cleared: Floats  # (M, 3) float32 centres of surface voxels now seen to be empty
    frontiers: tuple[Candidate, ...]  # all traversable and descend frontiers
    plan: FloorPlan | None = field(default=None, kw_only=True)
    # (K, 3) float32: all places on the ground that were open, and are blocked now
    closures: Floats = field(default_factory=_nowhere)
    posts: Floats = field(default_factory=_nowhere)  # the same: to look round from, in a loaded map


@dataclass(frozen=True)
class StairCue:
    """From semantic memory: where the image looks like stairs."""

    frame_id: int
    probability: Floats  # (h, w) float32 over the whole image; (0, 0) if the frame was not encoded


@dataclass(frozen=True)
class StairReport:
    """From stair perception: entrances that passed the 3D check, and changes to the map."""

    frame_id: int
    entrances: tuple[Candidate, ...]  # all ascent and descend frontiers with a flight behind them
    verified: tuple[Candidate, ...]  # those that may be entered from where the robot stands
    frontier: tuple[Candidate, ...]  # in Stair Explore: the stair frontier, then lesser targets
    promoted: Floats  # (N, 3) float32 surface points confirmed as stairs
    rejected: Floats  # (M, 3) float32 surface points that turned out not to be a flight
    refusal: str = ""  # why a flight that was seen is beyond the robot's limits


@dataclass(frozen=True)
class Sighting:
    """The goal, as one frame shows it."""

    position: Floats  # (3,) a point in the middle of what is visible
    nearest: Floats  # (3,) its near side
    score: float
    image_share: float  # of its box
    mask_fill: float  # the share of the box that the mask covers with valid depth
    at_border: bool
    similarity: float  # what the fused features there say of the goal
    belief: float = 1.0  # from all views of the object, if there is an object memory


@dataclass(frozen=True)
class Thing:
    """A remembered object of any class."""

    name: str
    position: Floats  # (3,)


@dataclass(frozen=True)
class MemoryReport:
    """From semantic memory: evidence of the current goal."""

    frame_id: int
    sightings: tuple[Sighting, ...]
    pois: tuple[Candidate, ...]  # all Live and History POIs
    things: tuple[Thing, ...] = ()


@dataclass(frozen=True)
class Regions:
    """Upright cylinders, in each of which a place to stand is wanted."""

    centres: Floats  # (N, 3) float64
    radii: Floats  # (N,) float64
    half_heights: Floats  # (N,) float64


@dataclass(frozen=True)
class TravelCosts:
    """From the planner: the reachable place nearest to each region's centre."""

    costs: Floats  # (N,) float64 metres, penalties included; inf where there is no such place
    places: Floats  # (N, 3) float64
    stairs_refused: bool = False  # the base has refused stair mode, so no cost uses stairs

    @property
    def reachable(self) -> Bools:
        return self.costs < float("inf")


@dataclass(frozen=True)
class Decision:
    """From the navigation policy: look along `yaw`, or else go to `target`, or else end.

    With both, a robot whose camera is fixed moves until it has the target in view.
    """

    frame_id: int
    mode: Mode
    target: Floats | None = None  # (3,)
    yaw: float | None = None
    tilt: float = 0.0
    attend: bool = False  # run the models on the next frame, even if the view is not new
    flight: Candidate | None = None  # the entrance of the flight being taken
    outcome: Outcome | None = None
    found: Floats | None = None  # (3,) the object, with a successful outcome
    candidates: tuple[Candidate, ...] = ()  # all that were open, for display
    reason: str = ""  # in plain words: why the search failed, or what has held it back so far


@dataclass(frozen=True)
class Command:
    """From the planner: the move to make. A robot that drives is under way at FORWARD."""

    frame_id: int
    action: Action
    path: Floats  # (N, 3) float32, from the robot to the target; may be empty
