import math

import numpy as np
import pytest

from crossnav.actions import Action, Outcome
from crossnav.sensing.frame import Observation
from crossnav_bridge.episode_run import EpisodeRun
from crossnav_bridge.episodes import Episode
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.simulator import Instance, Motion


def box(name, x, z=0.0):
    low = np.array([x, -0.5, z])
    return Instance(name, name.partition(".")[0], low, low + 1)


class Corridor:
    """A floor along x that ends in a drop at 20 m. The plant is on the floor above."""

    instances = (box("sofa.0", 4), box("tv_monitor.0", 9), box("sofa.1", 15), box("plant.0", 2, 3))

    def reset(self, position, yaw):
        self.state = np.array([*position[:2], 0.0 if position[2] < 3 else 3.0, yaw])

    def observe(self, frame_id, *, colour, labels):
        return frame_id, colour, labels

    def act(self, action):
        if action == Action.FORWARD and self.state[0] >= 20:
            return Motion(collided=True, fell=True)
        self.state[0] += 0.25 * (action == Action.FORWARD)
        self.state[3] += math.radians(30) * (action == Action.TURN_LEFT)
        return Motion()

    def shortest_path(self, start, ends):
        return np.where(ends[:, 2] == start[2], np.abs(ends[:, 0] - start[0]), np.inf).min()

    def viewpoints(self, instance):
        if instance.name == "sofa.1":
            return np.zeros((0, 3))
        return np.array([[instance.low[0] - 1, 0, instance.low[2]]])

    def in_sight(self, instance):
        return instance.category == "sofa"


def start(*goals, x=0.0, max_steps=1200, viewpoints=None, **options):
    episode = Episode(7, "hall", np.array([x, 0, 0]), 0.0, goals, viewpoints=viewpoints or {})
    protocol = load_protocol().model_copy(update={"max_steps": max_steps})
    return EpisodeRun(episode, Corridor(), protocol, **options)


def repeat(run, action, count):
    return [run.apply(action) for _ in range(count)][-1]


def declare(run, x, y=0.0, z=0.5):
    return run.apply(Action.FOUND, np.array([x, y, z]), Outcome.SUCCESS)


def test_each_stage_is_measured_from_where_it_really_began():
    run = start("The Couch", "TV Monitor")
    repeat(run, Action.FORWARD, 16)
    assert run.goal == "The Couch"
    assert declare(run, 4.5) == Outcome.SUCCESS
    assert (run.goal, run.finished) == ("TV Monitor", False)
    repeat(run, Action.FORWARD, 14)
    assert declare(run, 9.5) == Outcome.SUCCESS
    result = run.result()
    measured = [(s.steps, s.path_length, s.shortest_path, s.in_sight) for s in result.stages]
    assert measured == [(17, 4.0, 3.0, True), (15, 3.5, 4.0, False)]
    first, second = (stage.trajectory for stage in result.stages)
    assert (len(first), first[0], second[0]) == (18, [0, 0, 0, 0], first[-1])
    assert (result.id, result.sr, result.cross_floor) == (7, 1, False)
    assert result.spl == pytest.approx(7 / 7.5)


@pytest.mark.parametrize(
    ("goal", "x", "point", "outcome"),
    [
        ("sofa", 2.5, (2.5, 0, 1.5), "success"),
        ("sofa", 2.49, (4.5, 0, 0.5), "declared_too_far"),
        ("sofa", 3.0, (2.49, 0, 0.5), "wrong_object"),
        ("sofa", 3.0, (4.5, 0, 1.51), "wrong_object"),
        ("sofa", 3.0, (2.9, 1.6, 0.5), "wrong_object"),
        ("sofa", 3.0, (15.5, 0, 0.5), "declared_too_far"),
        ("sofa", 14.0, (15.5, 0, 0.5), "success"),
        ("sofa", 9.0, (9.5, 0, 0.5), "wrong_object"),
        ("plant", 2.0, (2.5, 0, 3.5), "declared_too_far"),
    ],
)
def test_camera_and_point_must_be_near_the_same_instance(goal, x, point, outcome):
    run = start(goal, "tv", x=x)
    assert declare(run, *point) == outcome
    assert run.finished == (outcome != "success")


def test_the_budget_is_shared_and_a_find_on_its_last_step_counts():
    run = start("sofa", "tv", max_steps=13)
    repeat(run, Action.FORWARD, 12)
    assert declare(run, 4.5) == Outcome.SUCCESS
    stages = run.result().stages
    assert [(s.outcome, s.steps) for s in stages] == [("success", 13), ("out_of_steps", 0)]
    assert repeat(start("sofa", max_steps=13), Action.FORWARD, 13) == Outcome.OUT_OF_STEPS


@pytest.mark.parametrize(
    ("action", "steps"), [(Action.LOOK_UP, 30), (Action.STOP, 30), (Action.TURN_LEFT, 100)]
)
def test_standing_still_ends_as_stuck(action, steps):
    run = start("sofa")
    repeat(run, Action.FORWARD, 3)
    assert repeat(run, action, steps - 1) is None
    assert run.apply(action) == Outcome.STUCK


def test_collisions_and_falls_are_counted_and_the_agent_may_give_up():
    run = start("sofa", "tv", x=19.5)
    repeat(run, Action.FORWARD, 5)
    run.apply(Action.STOP, None, Outcome.NOTHING_LEFT_TO_EXPLORE)
    (stage,) = run.result().stages
    assert (stage.outcome, stage.collisions, stage.falls) == ("nothing_left_to_explore", 3, 3)
    assert stage.shortest_path == 4.0  # to the centre of the sofa that has no viewpoint


def test_an_agent_cannot_award_itself_a_success():
    with pytest.raises(ValueError, match="FOUND"):
        start("sofa").apply(Action.STOP, None, Outcome.SUCCESS)


def test_a_goal_on_another_floor_makes_the_episode_cross_floor_even_if_never_tried():
    run = start("sofa", "tv", "plant", viewpoints={"sofa": np.array([[3.5, 0, 0]])})
    declare(run, 0)
    result = run.result()
    assert (result.first_floor_change, result.stages[0].shortest_path) == (3, 3.5)


def test_an_unreachable_goal_has_no_shortest_path():
    run = start("plant")
    declare(run, 0)
    assert run.result().stages[0].shortest_path is None


def test_only_what_the_perception_needs_is_rendered():
    assert start("sofa").observe() == (0, True, False)
    assert start("sofa", labels=True).observe(5) == (5, False, True)
    assert start("sofa", labels=True, colour=True).observe() == (0, True, True)


@pytest.mark.parametrize(
    ("x", "point", "outcome"),
    [
        (2.95, 4.5, Outcome.SUCCESS),
        (3.05, 30, Outcome.SUCCESS),
        (3.25, 4.5, Outcome.DECLARED_TOO_FAR),
        (8.0, 9.5, Outcome.WRONG_OBJECT),
    ],
)
def test_objectnav_asks_only_for_a_stop_at_a_viewpoint(x, point, outcome):
    episode = Episode(7, "hall", np.array([x, 0, 0]), 0.0, ("sofa",))
    assert declare(EpisodeRun(episode, Corridor(), load_protocol("objectnav")), point) == outcome


def test_objectnav_has_no_depth_outside_its_range():
    class Camera(Corridor):
        def observe(self, frame_id, **_):
            return Observation(frame_id, None, np.array([0, 0.4, 0.75, 4.5, 7]), None, None, None)

    episode = Episode(7, "hall", np.zeros(3), 0.0, ("sofa",))
    run = EpisodeRun(episode, Camera(), load_protocol("objectnav"))
    assert run.observe().depth.tolist() == [0, 0, 0.75, 4.5, 0]


def test_the_centre_of_a_files_goal_without_viewpoints_stands_in():
    places = {"viewpoints": {"sofa": np.array([[14.0, 0, 0]])}}
    places["centres"] = {"sofa": np.array([[4.5, 0, 0.5]])}
    run = EpisodeRun(
        Episode(7, "hall", np.zeros(3), 0.0, ("sofa",), **places), Corridor(), load_protocol()
    )
    declare(run, 4.5)
    assert run.result().stages[0].shortest_path == 4.5
