from unittest.mock import Mock

import pytest

from crossnav.actions import Velocity
from crossnav.messages import Decision, Mode
from crossnav_bridge.robot.drive import Drive
from crossnav_bridge.robot.world import World


@pytest.fixture
def drive(place, site):
    """Its navigator asks for 0.2 m/s, and its guard agrees."""
    site.floor(-2, -2, 6, 2)
    robot = place(site.scene(), "spot", (0, 0, 0), overrides={"perception": {"source": "truth"}})
    navigator = Mock(decision=Decision(0, Mode.BASIC_EXPLORE))
    navigator.planner = Mock(wants_stair_mode=False, **{"drive.return_value": Velocity(0.2)})
    drive = Drive(robot, navigator, width=48)
    drive.guard = Mock(**{"limit.side_effect": lambda velocity, *_: (velocity, "")})
    return drive


def test_each_part_runs_at_its_rate_on_late_frames(drive):
    seen, decided = [], []
    drive.guard.see.side_effect = lambda frame: seen.append(drive.robot.now)
    drive.navigator.step.side_effect = lambda frame: decided.append((drive.robot.now, frame))
    assert drive.find("sofa", seconds=1.9).outcome is None
    assert seen == pytest.approx([0.1 + 0.2 * n for n in range(11)])
    assert [now for now, _ in decided] == pytest.approx([0.1 + 0.4 * n for n in range(6)])
    assert [frame.id for _, frame in decided] == [1, 2, 3, 4, 5, 6]
    assert drive.navigator.planner.drive.call_count == drive.guard.limit.call_count == 43
    assert decided[-1][1].labels is not None
    assert decided[-1][1].pose.feet[0] == pytest.approx(0.2 * (2.0 - 0.15), abs=0.01)


def test_the_base_gets_what_the_guard_allows(drive):
    drive.guard.limit.side_effect = lambda *_: (Velocity(), "a drop")
    drive.step()
    assert (drive.robot.state[0], drive.guard_stops) == (0, {"a drop": 3})


@pytest.mark.parametrize("refuses", [False, True])
def test_stair_mode_is_asked_for_once_and_released(drive, refuses):
    planner, drive.robot.refuses_stair_mode = drive.navigator.planner, refuses
    for wanted in (True, False):
        planner.wants_stair_mode = wanted
        drive.step()
        assert drive.robot.stair_mode is (wanted and not refuses)
        planner.answer_stair_mode.assert_called_once_with(not refuses)


def test_an_obstacle_can_appear(drive, site):
    drive.find("sofa", seconds=1.0)
    site.box("person.0", (1.0, -0.2, 0), (1.3, 0.2, 1.7))
    drive.robot.world = World(site.scene())
    drive.find("sofa", seconds=3.0)
    assert (drive.robot.collisions, drive.robot.state[0]) == (1, pytest.approx(0.45, abs=0.02))
