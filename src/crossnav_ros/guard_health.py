"""The guard's reasons in plain words: a cause, and its fix."""

import time
from collections import Counter, deque

from lifelong_crossnav import msg

from crossnav.settings import Settings
from crossnav_ros import topics
from crossnav_ros.diagnostics import Health
from crossnav_ros.graph_node import GraphNode
from crossnav_ros.silence import why_unheard
from crossnav_ros.watchdog import CLOCK, DEPTH, POSE, Watchdog

OTHER_CLOCK = 5.0  # s; a stamp farther off than this is not merely late or stale
RECENT = 60.0  # s for which a stop is told of
TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
NO_DEPTH = "No posed depth comes from rgbd_ingest. Its own diagnostics say why."


class GuardHealth:
    """The guard's part of /diagnostics."""

    def __init__(
        self, node: GraphNode, settings: Settings, watchdog: Watchdog, state: msg.GuardState
    ) -> None:
        self._node, self._settings, self._watchdog, self._state = node, settings, watchdog, state
        self._stops: deque[tuple[float, str]] = deque(maxlen=1000)
        self._stamps: dict[str, float | None] = {}

    def count_stop(self, why: str) -> None:
        self._stops.append((time.monotonic(), why))
        self._node.diagnostics.counts["stops"] += 1

    def report(self, has_goal: bool) -> Health:
        problems = [*map(self._explain, self._watchdog.stale()), self._why_unheard()]
        self._stamps = {source: self._watchdog.stamp(source) for source in (DEPTH, POSE)}
        notes = [] if has_goal else ["There is no goal. Send one: crossnav find sofa"]
        if self._state.hazard:
            notes.append(f"The guard holds the robot: {self._state.hazard.rstrip('.')}.")
        recent = Counter(why for at, why in self._stops if time.monotonic() - at < RECENT)
        for why, count in recent.most_common(3):
            notes.append(f"Stops by the guard in the last minute: {count} ({why.rstrip('.')}).")
        return Health(problems=[text for text in problems if text], notes=notes)

    def _explain(self, source: str) -> str:
        stamp = self._watchdog.stamp(source)
        age = None if stamp is None else self._watchdog.now - stamp
        return explain(source, age, stamp != self._stamps.get(source), self._settings)

    def _why_unheard(self) -> str:
        other = "twist" if self._settings.robot.velocity_type != "twist" else "twist_stamped"
        retype = f"Set robot.velocity_type to {other} in the config file."
        return why_unheard(
            self._node, topics.CMD_VEL, TWISTS, "Launch with cmd_vel:=TOPIC.", retype
        )


def cause(source: str) -> str:
    """Of a stop because `source` is stale."""
    if source == CLOCK:
        return "the clock stands still or has jumped back"
    if source in (DEPTH, POSE):
        return f"there is no fresh {source}"
    return f"the node {source} is starting, dead or hung"


def no_heartbeat(node: str) -> str:
    return (
        f"The node {node} is silent: it is still starting, dead or hung. If that lasts, look for "
        "its error in the launch's output. Kill a hung one, and it is restarted."
    )


def explain(source: str, age: float | None, arriving: bool, settings: Settings) -> str:
    """`age` is that of its newest stamp, and `arriving` says whether new ones keep coming."""
    robot = settings.robot
    if source == CLOCK:
        return (
            "The clock stands still or has jumped back. Start or resume what publishes /clock; "
            "on a real robot, launch with use_sim_time:=false."
        )
    if source not in (DEPTH, POSE):
        return no_heartbeat(source)
    what = "Depth" if source == DEPTH else f"TF from {robot.map_frame} to {robot.base_frame}"
    if age is None or not arriving:
        if source == DEPTH:
            return NO_DEPTH
        if age is not None:
            return f"{what} ended {abs(age):.1f} s ago. Check the localisation and the odometry."
        return (
            f"There is no {what}. Start the localisation, or set robot.map_frame and "
            "robot.base_frame to the robot's own frames."
        )
    if 0 < age < OTHER_CLOCK:
        return (
            f"{what} is {age:.2f} s old, and {robot.stale_after:.2f} s is the limit. Raise its "
            "rate, lighten the machine's load, or synchronise the machines' clocks."
        )
    return (
        f"{what} is stamped {abs(age):.1f} s {'behind' if age > 0 else 'ahead of'} this node's "
        "clock. Give all nodes and drivers the same use_sim_time, and synchronise the machines' "
        "clocks."
    )
