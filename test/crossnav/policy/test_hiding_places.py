"""How much room each opening and each wall has for the goal."""

import math

import numpy as np
import pytest

from crossnav.mapping.floor_plan import FLOOR, UNSEEN, WALL
from crossnav.messages import FloorPlan
from crossnav.policy.pockets import NOBODY, pockets
from crossnav.policy.storey import Storey
from crossnav.policy.walls import Unfaced, Views
from crossnav.sensing.frame import Pose

NO_VIEWS = np.zeros((0, 128, 128))


class Drawing:
    """A plan whose own axes are turned by so much."""

    def __init__(self, degrees=0):
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        self.turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        east, north = (np.indices((128, 128)) - 64) * 0.2
        self.x, self.y = east * cos + north * sin, north * cos - east * sin
        self.tops = np.full((128, 128), UNSEEN, np.uint8)

    def fill(self, value, x0, y0, x1, y1):
        self.tops[(self.x > x0) & (self.x < x1) & (self.y > y0) & (self.y < y1)] = value

    def room(self, x0, y0, x1, y1):
        self.fill(WALL, x0 - 0.3, y0 - 0.3, x1 + 0.3, y1 + 0.3)
        self.fill(FLOOR, x0, y0, x1, y1)

    def points(self, *points):
        return np.array([(x, y, 0) for x, y in points]) @ self.turn

    def storey(self):
        plan = FloorPlan(np.array([-12.9, -12.9, 0]), 0.2, self.tops)
        return Storey(plan, 0.88, 4.6, np.zeros((0, 3)))


def areas_behind(drawing, doors, others=()):
    storey = drawing.storey()
    owners, areas = pockets(storey, [storey, *others], NO_VIEWS, drawing.points(*doors))
    return [areas[owners == n].sum() for n in range(len(doors))]


@pytest.mark.parametrize("degrees", [0, 17, 45, 70])
def test_a_door_into_a_gap_in_the_building_leads_to_more_than_one_in_its_outer_wall(degrees):
    drawing = Drawing(degrees)
    drawing.room(-5, -5, 5, 0)
    drawing.room(-5, -1, 0, 5)
    drawing.fill(FLOOR, -5, -5, 0, 5)
    drawing.fill(FLOOR, 2, -0.1, 3, 0.3)
    drawing.fill(FLOOR, 2, -5.3, 3, -4.9)
    inner, outer = areas_behind(drawing, [(2.5, 0.3), (2.5, -5.3)])
    assert 10 < inner < 30 and 0 < outer < inner / 3


def test_another_floor_tells_how_far_this_one_goes_on():
    drawing, below = Drawing(), Drawing()
    drawing.room(-5, -5, 5, 2)
    drawing.fill(FLOOR, 0, 1.9, 1, 2.3)
    below.room(-5, -5, 5, 8)
    (alone,), (stacked,) = (areas_behind(drawing, [(0.5, 2.3)], o) for o in ([], [below.storey()]))
    assert stacked > 4 * alone


@pytest.mark.parametrize("seed", range(8))
def test_only_unseen_squares_have_an_owner_and_none_counts_for_more_than_its_area(seed):
    rng, drawing = np.random.default_rng(seed), Drawing(seed * 11)
    for value in rng.choice([FLOOR, FLOOR, WALL, UNSEEN, 5], 25):
        low = rng.uniform(-13, 11, 2)
        drawing.fill(value, *low, *(low + rng.uniform(0.2, 6, 2)))
    storey, places = drawing.storey(), drawing.points(*rng.uniform(-10, 10, (6, 2)))
    views = np.array([storey.shown_from(place) for place in places[:3]])
    owners, areas = pockets(storey, [storey], views, places[3:])
    assert (owners[drawing.tops != UNSEEN] == NOBODY).all() and 0 <= owners.max() < 6
    assert (areas[owners == NOBODY] == 0).all() and 0 <= areas.min() <= areas.max() <= 0.2**2


def test_no_view_is_promised_from_the_far_side_of_a_wall():
    drawing = Drawing()
    drawing.room(-2, -2, 2, 2)
    starts, ends = drawing.points((1.9, 0), (1, 0)), drawing.points((2.7, 0), (1.8, 0))
    assert drawing.storey().openness(starts, ends).tolist() == [0, 1]


@pytest.mark.parametrize("degrees", [0, 30])
@pytest.mark.parametrize(
    ("place", "yaw", "tilt", "faced"),
    [
        ((0, 0), 0, 0, True),
        ((0, 0), 0, -30, True),
        ((0, 0), 180, 0, False),
        ((1.2, 0), 0, -30, False),
        ((1.85, -1.8), 90, 0, False),
        ((4, 0), 180, 0, False),
    ],
    ids=["ahead", "tilted from afar", "behind", "above the view", "edge on", "from the next room"],
)
def test_a_wall_counts_as_faced_only_from_a_plain_view(degrees, place, yaw, tilt, faced):
    drawing, views = Drawing(degrees), Views()
    drawing.room(-2.1, -2.1, 2.1, 2.1)
    drawing.room(2.7, -2.1, 5, 2.1)
    feet, wall = drawing.points(place, (2, 0))
    views.add(Pose(feet, np.add(feet, [0, 0, 0.88]), *np.radians([yaw + degrees, tilt])))
    left = Unfaced(drawing.storey().plan, views).points
    assert (np.linalg.norm(left - wall[:2], axis=1).min() > 0.35) == faced


@pytest.mark.parametrize("seed", range(6))
def test_a_wall_runs_on_alike_wherever_it_lies_in_the_plan(seed):
    def likely(x, y):
        drawing = Drawing()
        drawing.fill(WALL, x - 0.9, y - 0.1, x + 0.9, y + 0.1)
        return drawing.storey().sight.walls.sum()

    rng = np.random.default_rng(seed)
    assert likely(0.2 * rng.integers(-40, 40), rng.choice([-12.0, 12.0])) == pytest.approx(
        likely(0, 0)
    )
    assert likely(0, 0) > 5


@pytest.mark.parametrize("degrees", [0, 21, 45, 66])
@pytest.mark.parametrize("slope", [0.55, 0.7, 0.9])
def test_a_flight_is_a_ramp_in_the_plan_and_a_sofa_is_not(degrees, slope):
    drawing = Drawing(degrees)
    drawing.room(-4, -4, 4, 4)
    drawing.fill(4, -3, -4, -1, -3)
    drawing.fill(8, -3, -4, -1, -3.7)
    for x in np.arange(0, 3, 0.05):
        top = round(10 * slope * x + 2)
        drawing.fill(top if top < 12 else WALL, x, 1, 3, 2)
    (ramp,) = drawing.storey().ramps
    assert math.dist(ramp.front, drawing.points((-0.9, 1.5))[0]) < 0.45
