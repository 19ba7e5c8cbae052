"""The planner's work on a robot: velocities at the control rate, and asking for stair mode."""

from collections.abc import Callable

from lifelong_crossnav import msg
from rclpy import Future
from std_srvs.srv import SetBool

from crossnav.planning.stage import Planner
from crossnav_ros import topics
from crossnav_ros.conversions.planning import velocity_to_ros
from crossnav_ros.diagnostics import Health
from crossnav_ros.stage_node import StageNode
from crossnav_ros.transforms import TfFollower

STAIR_MODE_SECONDS = 5.0  # for the base to answer


class ControlLoop:
    """Runs on a timer, which also fires while the node waits for a snapshot."""

    def __init__(self, node: StageNode, planner: Callable[[], Planner]) -> None:
        self._node, self._planner = node, planner
        self._tf = TfFollower(node, node.settings)
        self._stair_mode = StairModeClient(node)
        self._drives = node.publisher(topics.DRIVE)
        self._driving = False
        self._seconds = 0.0  # unlike the clock, it never jumps back
        self._clock: int | None = None
        node.create_timer(1 / node.settings.robot.control_rate, self._drive)

    def _drive(self) -> None:
        planner, now = self._planner(), self._node.get_clock().now().nanoseconds
        self._seconds += max(0, now - (self._clock or now)) / 1e9
        self._clock = now
        base = self._tf.newest_base()
        velocity = planner.drive(self._seconds, base.feet, base.yaw) if base else None
        if velocity is not None or self._driving:
            drive = msg.Drive(
                header=self._node.header(self._node.settings.robot.base_frame),
                velocity=[] if velocity is None else [velocity_to_ros(velocity)],
                in_stair_mode=planner.in_stair_mode,
            )
            self._drives.publish(drive)
            self._node.diagnostics.counts[topics.DRIVE.name] += 1
        self._driving = velocity is not None
        self._stair_mode.follow(planner, self._seconds)


class StairModeClient:
    """Passes the planner's wish to the base and the answer back, without ever waiting."""

    def __init__(self, node: StageNode) -> None:
        self._client = node.caller(topics.STAIR_MODE)
        self._name = node.resolve_service_name(topics.STAIR_MODE.name)
        self._needed = node.settings.robot.stairs
        self._planner: Planner | None = None
        self._wish = False
        self._request: tuple[Future, float] | None = None  # for True, and when it times out
        self._refusal = ""
        node.diagnostics.sources.append(self._health)

    def follow(self, planner: Planner, now: float) -> None:
        if planner is not self._planner:  # a new one cannot know that the robot is off the stairs
            self._planner, self._wish, self._request = planner, False, None
        if planner.wants_stair_mode != self._wish:
            self._wish, self._request = planner.wants_stair_mode, None
            if self._client.service_is_ready():
                future = self._client.call_async(SetBool.Request(data=self._wish))
                self._request = (future, now + STAIR_MODE_SECONDS) if self._wish else None
            elif self._wish:
                self._answer(planner, "nothing offered the service")
        if self._request is not None:
            future, deadline = self._request
            if future.done():
                response = future.result()
                self._answer(planner, "" if response.success else response.message or "it said no")
            elif now > deadline:
                self._client.remove_pending_request(future)
                self._answer(planner, f"no answer in {STAIR_MODE_SECONDS:.0f} s")

    def _answer(self, planner: Planner, refusal: str) -> None:
        self._request, self._refusal = None, refusal
        planner.answer_stair_mode(not refusal)

    def _health(self) -> Health:
        notes = [f"The base did not grant stair mode: {self._refusal}."] if self._refusal else []
        if self._needed and not self._client.service_is_ready():
            notes.append(
                f"Nothing offers {self._name} (std_srvs/SetBool), so the robot keeps to its floor. "
                "Connect it to the base's stair mode, or launch with stair_mode:=SERVICE."
            )
        return Health(notes=notes)
