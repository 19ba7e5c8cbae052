from types import SimpleNamespace

import numpy as np
from std_msgs.msg import Header

from crossnav.messages import MemoryReport
from crossnav_ros.backlog import MOST_PARTS, ClearedVoxels, Evidence
from crossnav_ros.conversions.basics import stamp_to_ros
from crossnav_ros.newest import Newest


def at(seconds):
    return SimpleNamespace(header=Header(stamp=stamp_to_ros(round(seconds * 1e9))))


def test_a_slow_node_gets_the_newest_frame_once_and_counts_the_rest():
    skipped = []
    inbox = Newest(["frame", "pose"], "decision", None, lambda: skipped.append(1))
    for n in range(3):
        inbox.add("frame", n, at(n))
    assert inbox.take() is None
    inbox.add("pose", 0, "here")
    assert (inbox.take(), inbox.take(), len(skipped)) == ([at(2), "here", None], None, 2)
    inbox.add("decision", 0, "go")
    assert inbox.take() is None
    inbox.add("frame", 3, at(3))
    assert inbox.take() == [at(3), "here", "go"]


def test_a_paced_step_waits_for_its_period_and_a_while_for_its_answer():
    inbox, taken = Newest(["update"], "decision", 0.4, print), []
    for seconds in [10 + n / 30 for n in range(70)] + [3.0]:
        inbox.add("update", 0, at(seconds))
        if inbox.take():
            taken.append(round(seconds, 2))
            if seconds < 10.5:
                inbox.add("decision", 0, "go")
    assert taken == [10.0, 10.4, 10.8, 12.0, 3.0]


def test_each_sighting_of_the_goal_is_given_once():
    evidence = Evidence()
    evidence.add(MemoryReport(1, ("old goal",), ("its POI",)))
    evidence.begin_goal(first_frame_id=5)
    evidence.add(MemoryReport(4, ("under way",), ("its POI",)))
    assert evidence.take() == MemoryReport(4, (), ())
    evidence.add(MemoryReport(5, ("a",), ("first",)))
    evidence.add(MemoryReport(9, ("b",), ("second",)))
    assert evidence.take() == MemoryReport(9, ("a", "b"), ("second",))
    assert evidence.take() == MemoryReport(9, (), ("second",))


def test_no_cleared_voxel_is_lost_and_repeats_do_not_pile_up():
    cleared = ClearedVoxels()
    for n in range(5 * MOST_PARTS):
        cleared.add(np.array([[n % 7, 0, 0], [0, n == 3, 9]], np.float32))
    centres = cleared.take()
    assert len(np.unique(centres, axis=0)) == 9 and len(centres) < 3 * MOST_PARTS
    assert cleared.take().shape == (0, 3)
