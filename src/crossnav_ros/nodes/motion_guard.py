"""Owns `cmd_vel`: passes the planner's velocity on only while that is safe."""

import signal
import time

from geometry_msgs.msg import Twist, TwistStamped
from lifelong_crossnav import msg
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from crossnav.actions import Velocity
from crossnav.driving.guard import DepthGuard
from crossnav.driving.warm_up import warm_up
from crossnav.errors import CrossNavError
from crossnav_ros import heartbeat, topics
from crossnav_ros.conversions.basics import stamp_from_ros
from crossnav_ros.conversions.planning import velocity_from_ros, velocity_to_ros
from crossnav_ros.conversions.sensing import frame_from_ros
from crossnav_ros.graph_node import GraphNode, run_node
from crossnav_ros.guard_health import GuardHealth, cause
from crossnav_ros.parameters import read_settings
from crossnav_ros.transforms import TfFollower
from crossnav_ros.watchdog import DEPTH, POSE, Gate, Watchdog

LONGEST_GAP = 0.065  # s between two commands, when the planner's is late
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class MotionGuardNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("motion_guard")
        self.settings = read_settings(self)
        robot = self.settings.robot
        if not robot.continuous:
            raise CrossNavError("Name the robot's profile, as in robot:=turtlebot4.")
        warm_up(self.settings)
        self.watchdog = Watchdog(robot.stale_after, topics.STAGE_NODES)
        self.gate, self.depth_guard = Gate(robot), DepthGuard(self.settings)
        self.tf = TfFollower(self, self.settings)
        self.search, self.drive, self.state = msg.Search(), msg.Drive(), msg.GuardState()
        self.health = GuardHealth(self, self.settings, self.watchdog, self.state)
        self.diagnostics.sources.append(lambda: self.health.report(self.has_goal))
        self.ending = False
        self.stamped = robot.velocity_type == "twist_stamped"
        kind = TwistStamped if self.stamped else Twist
        self.commands = self.create_publisher(kind, topics.CMD_VEL, topics.NEWEST)
        self.states = self.publisher(topics.GUARD_STATE)
        self.collect(topics.HEARTBEAT, self.on_heartbeat, topics.HEARTBEAT.qos)
        self.subscribe(topics.DEPTH_FRAME, self.on_depth)
        self.subscribe(topics.SEARCH, self.on_search)
        self.subscribe(topics.DRIVE, self.on_drive)
        self.create_service(topics.STOP.type, topics.STOP.name, self.on_stop)
        self.timer = self.every(LONGEST_GAP, lambda: self.send(*self.judge()))
        self.every(heartbeat.PERIOD, self.tell_state)

    def run(self) -> int:
        for number in ENDINGS:
            signal.signal(number, self.on_signal)
        try:
            self.spin_until(lambda: self.ending)
        finally:
            while (stop := self.gate.command(self.watchdog.now, None)) is not None:
                self.publish(stop)
                time.sleep(LONGEST_GAP)
        return 0

    def on_signal(self, *_: object) -> None:
        self.ending = True

    def on_heartbeat(self, beat: msg.Heartbeat) -> None:
        if beat.node in topics.STAGE_NODES:
            self.watchdog.hear(beat.node, self.keep_time())

    def on_depth(self, frame: msg.Frame) -> None:
        stamp = stamp_from_ros(frame.header.stamp) / 1e9
        self.diagnostics.took(self.keep_time() - stamp)
        self.diagnostics.counts[topics.DEPTH_FRAME.name] += 1
        self.depth_guard.see(frame_from_ros(frame))
        self.watchdog.hear(DEPTH, stamp)
        self.stop_if_needed()

    def on_search(self, search: msg.Search) -> None:
        self.search = search
        self.stop_if_needed()

    def on_drive(self, drive: msg.Drive) -> None:
        self.drive = drive
        self.send(*self.judge())

    def on_stop(self, _: Trigger.Request, __: Trigger.Response) -> Trigger.Response:
        self.state.stopped_search = self.search.id
        self.stop_if_needed()
        self.tell_state()
        return Trigger.Response(success=True, message="Stopped until the next request.")

    @property
    def has_goal(self) -> bool:
        return bool(self.search.goal) and self.search.id != self.state.stopped_search

    def keep_time(self) -> float:
        self.watchdog.keep_time(self.get_clock().now().nanoseconds / 1e9, time.monotonic())
        return self.watchdog.now

    def judge(self) -> tuple[Velocity | None, str]:
        """The velocity that is allowed now, and why if that is a stop which nobody asked for."""
        now, base = self.keep_time(), self.tf.newest_base()
        if base is not None:
            self.watchdog.hear(POSE, base.stamp / 1e9)
        self.state.fault = "".join(map(cause, self.watchdog.stale()[:1]))
        self.state.hazard = ""
        if self.state.fault or base is None:
            return None, self.state.fault
        age = now - stamp_from_ros(self.drive.header.stamp) / 1e9
        fresh = abs(age) <= self.settings.robot.stale_after
        if not (self.has_goal and fresh and self.drive.velocity):
            return None, ""
        wanted = velocity_from_ros(self.drive.velocity[0])
        velocity, self.state.hazard = self.depth_guard.limit(
            wanted, base.feet, base.yaw, self.drive.in_stair_mode
        )
        return velocity, self.state.hazard

    def stop_if_needed(self) -> None:
        """A stop does not wait for the next turn to send."""
        if self.gate.is_moving:
            velocity, why = self.judge()
            if velocity is None or why:
                self.send(velocity, why)

    def send(self, velocity: Velocity | None, why: str) -> None:
        was_moving = self.gate.is_moving
        if (command := self.gate.command(self.watchdog.now, velocity)) is not None:
            self.publish(command)
        self.timer.reset()
        if was_moving and why:
            self.health.count_stop(why)

    def publish(self, velocity: Velocity) -> None:
        twist = velocity_to_ros(velocity)
        header = self.header(self.settings.robot.base_frame)
        self.commands.publish(TwistStamped(header=header, twist=twist) if self.stamped else twist)
        self.diagnostics.counts[topics.CMD_VEL] += 1

    def tell_state(self) -> None:
        self.state.header = self.header()
        self.states.publish(self.state)


def main() -> int:
    # ROS must outlive a signal, to carry the last stop.
    return run_node(MotionGuardNode, signals=SignalHandlerOptions.NO)
