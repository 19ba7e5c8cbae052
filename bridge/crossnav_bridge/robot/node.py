"""The `robot_simulator` node: in the place of a robot's base, localisation and camera driver."""

import json
import time
from typing import Any

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from crossnav.errors import CrossNavError
from crossnav.validation import validate
from crossnav_bridge.robot.options import Options
from crossnav_bridge.robot.publishers import EPOCH, CameraDriver, Localisation, stamp_at
from crossnav_ros import topics
from crossnav_ros.conversions.planning import velocity_from_ros
from crossnav_ros.domains import announce_bridge
from crossnav_ros.graph_node import GraphNode, run_node
from crossnav_ros.parameters import take_parameters
from crossnav_ros.topics import Topic

TRUTH = Topic("robot_simulator/truth", String, topics.NEWEST)
TICK = 0.05  # simulated seconds from one message of the clock and the pose to the next
ARREARS = 0.1  # wall seconds that are made up for; after a longer delay the clock just runs late


class RobotSimulator(GraphNode):
    def __init__(self) -> None:
        super().__init__("robot_simulator")
        self._options = options = validate(Options, take_parameters(self), "Wrong parameter")
        self._claims = announce_bridge(self.context.get_domain_id(), takes_goals=True)
        self._robot = robot = options.make_robot()
        robot.warm_up()
        self._sensors = CameraDriver(self, robot, options), Localisation(self, robot)
        self._time, self._truth = self.publisher(topics.CLOCK), self.publisher(TRUTH)
        stamped = robot.settings.robot.velocity_type == "twist_stamped"
        self.subscribe(
            Topic(topics.CMD_VEL, TwistStamped if stamped else Twist, topics.NEWEST),
            lambda message: self._command(message.twist if stamped else message),
        )
        self.create_service(topics.STAIR_MODE.type, topics.STAIR_MODE.name, self._set_stair_mode)

    def run(self) -> int:
        options, robot = self._options, self._robot
        print(
            f"A simulated {options.robot} stands in {options.scene} on ROS domain "
            f"{self.context.get_domain_id()}. Send goals from another terminal: crossnav find sofa",
            flush=True,
        )
        due = time.monotonic()
        while rclpy.ok():
            self._publish()
            due = max(due + TICK / options.speed, time.monotonic() - ARREARS)
            self.spinner.spin_once(timeout_sec=0.0)
            while (left := due - time.monotonic()) > 0 and rclpy.ok():
                self.spinner.spin_once(timeout_sec=left)
            collisions, fell = robot.collisions, robot.fell
            robot.advance(TICK)
            if robot.collisions > collisions or robot.fell > fell:
                event = "has fallen, and moves no more," if robot.fell else "hit something"
                self.get_logger().warning(f"The robot {event} at {robot.state[:3].round(2)}.")
        return 0

    def _publish(self) -> None:
        robot = self._robot
        self._time.publish(Clock(clock=stamp_at(robot.now)))
        for sensor in self._sensors:
            sensor.publish()
        truth = {
            "time": round(EPOCH + robot.now, 6),
            "state": robot.state.tolist(),
            "collisions": robot.collisions,
            "fell": robot.fell,
            "entered_flight": robot.flight_steps > 0,
            "stair_mode": robot.stair_mode,
        }
        self._truth.publish(String(data=json.dumps(truth)))

    def _command(self, twist: Twist) -> None:
        try:
            self._robot.command(velocity_from_ros(twist))
        except CrossNavError as error:
            self.get_logger().warning(str(error), throttle_duration_sec=1.0)

    def _set_stair_mode(self, request: Any, response: Any) -> Any:
        response.success = self._robot.set_stair_mode(request.data)
        response.message = "" if response.success else "The simulated base refuses stair mode."
        return response


def main() -> int:
    return run_node(RobotSimulator)
