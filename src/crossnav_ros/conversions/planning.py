"""What passes between the policy, the planner and the robot."""

import numpy as np
from geometry_msgs.msg import Twist, Vector3
from lifelong_crossnav import msg
from lifelong_crossnav.srv import GetTravelCosts
from std_msgs.msg import Header

from crossnav.actions import Action, Outcome, Velocity
from crossnav.errors import CrossNavError
from crossnav.messages import Command, Decision, Mode, Regions, TravelCosts
from crossnav_ros.conversions.basics import (
    array_from_ros,
    array_to_ros,
    point_from_ros,
    point_to_ros,
)
from crossnav_ros.conversions.reports import candidates_from_ros, candidates_to_ros


def mode_from_ros(mode: int) -> Mode:
    if mode not in list(Mode):
        raise CrossNavError(f"{mode} is not a mode. Decision.msg lists them.")
    return Mode(mode)


def regions_to_ros(regions: Regions) -> GetTravelCosts.Request:
    """A request for these regions; the caller adds the start, the mode and the frame."""
    return GetTravelCosts.Request(
        centres=array_to_ros(regions.centres, np.float64),
        radii=array_to_ros(regions.radii, np.float64),
        half_heights=array_to_ros(regions.half_heights, np.float64),
    )


def regions_from_ros(request: GetTravelCosts.Request) -> Regions:
    if not len(request.centres) == 3 * len(request.radii) == 3 * len(request.half_heights):
        raise CrossNavError("Each region needs three coordinates, a radius and a half height.")
    return Regions(
        centres=array_from_ros(request.centres, 3),
        radii=array_from_ros(request.radii),
        half_heights=array_from_ros(request.half_heights),
    )


def travel_costs_to_ros(costs: TravelCosts) -> GetTravelCosts.Response:
    return GetTravelCosts.Response(
        costs=array_to_ros(costs.costs, np.float64),
        places=array_to_ros(costs.places, np.float64),
        stairs_refused=bool(costs.stairs_refused),
    )


def travel_costs_from_ros(response: GetTravelCosts.Response) -> TravelCosts:
    costs, places = array_from_ros(response.costs), array_from_ros(response.places, 3)
    return TravelCosts(costs, places, response.stairs_refused)


def decision_to_ros(decision: Decision, header: Header) -> msg.Decision:
    return msg.Decision(
        header=header,
        frame_id=decision.frame_id,
        mode=int(decision.mode),
        target=[] if decision.target is None else [point_to_ros(decision.target)],
        yaw=[] if decision.yaw is None else [float(decision.yaw)],
        tilt=float(decision.tilt),
        attend=bool(decision.attend),
        flight=candidates_to_ros([] if decision.flight is None else [decision.flight]),
        outcome="" if decision.outcome is None else decision.outcome.value,
        found=[] if decision.found is None else [point_to_ros(decision.found)],
        candidates=candidates_to_ros(decision.candidates),
        reason=decision.reason,
    )


def decision_from_ros(decision: msg.Decision) -> Decision:
    return Decision(
        frame_id=decision.frame_id,
        mode=mode_from_ros(decision.mode),
        target=point_from_ros(decision.target[0]) if decision.target else None,
        yaw=decision.yaw[0] if decision.yaw else None,
        tilt=decision.tilt,
        attend=decision.attend,
        flight=candidates_from_ros(decision.flight)[0] if decision.flight else None,
        outcome=Outcome(decision.outcome) if decision.outcome else None,
        found=point_from_ros(decision.found[0]) if decision.found else None,
        candidates=candidates_from_ros(decision.candidates),
        reason=decision.reason,
    )


def command_to_ros(command: Command, header: Header) -> msg.Command:
    return msg.Command(
        header=header,
        frame_id=command.frame_id,
        action=int(command.action),
        path=array_to_ros(command.path, np.float32),
    )


def command_from_ros(command: msg.Command) -> Command:
    return Command(command.frame_id, Action(command.action), array_from_ros(command.path, 3))


def velocity_to_ros(velocity: Velocity) -> Twist:
    forward, left, turn = map(float, velocity)
    return Twist(linear=Vector3(x=forward, y=left), angular=Vector3(z=turn))


def velocity_from_ros(twist: Twist) -> Velocity:
    return Velocity(twist.linear.x, twist.linear.y, twist.angular.z)
