"""Basic Explore: which frontier comes next, and the visit to it."""

import math
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from crossnav.arrays import Floats
from crossnav.body import STEEP
from crossnav.geometry import heading, wrap
from crossnav.messages import Candidate, Kind, Mode, TravelCosts
from crossnav.policy.climbing import enter_flight
from crossnav.policy.context import Behaviour, Context, Move, is_entrance
from crossnav.policy.motions import Progress, is_at, look


class Priority(IntEnum):
    """Earlier comes first. Onward is the way of the last floor change, and at first down."""

    THIS_FLOOR = auto()
    FLIGHT_ONWARD = auto()
    EDGE_ONWARD = auto()
    FLIGHT_BACK = auto()
    EDGE_BACK = auto()
    MINOR_AT_HAND = auto()  # it may hide the next flight, so it is worth a look before leaving
    OTHER_FLOOR = auto()
    MINOR = auto()
    HIDDEN_FLOOR = auto()  # behind low furniture, under air that has been seen
    MINOR_FROM_AFAR = auto()


class Route(NamedTuple):
    mode: Mode
    beside: float  # m from a frontier to the place that it is looked at from


# Any farther than 0.38 m could be the far side of a wall. That is worth the risk only in the end,
# for a frontier beyond a doorway of which too little has been seen to pass.
ON_THIS_FLOOR = Route(Mode.BASIC_EXPLORE, 0.38)
BY_KNOWN_STAIRS = Route(Mode.STAIR_EXPLORE, 0.38)
FROM_AFAR = Route(Mode.STAIR_EXPLORE, 1.3)
AT_HAND = 2.5  # m
ROUND_A_WALL = 2.5  # m of cost; a place that is near, and yet this dear, is in another room
LARGEST_BONUS = 25  # cells


def open_frontiers(context: Context) -> list[Candidate]:
    frontiers = [*context.update.frontiers, *context.stairs.entrances]
    if not context.use_stairs:
        frontiers = [f for f in frontiers if f.kind is Kind.TRAVERSABLE_FRONTIER]
    if context.drives:  # the floor behind furniture is not worth a robot's minutes
        frontiers = [f for f in frontiers if f.strength >= 1]
    return [f for f in frontiers if f not in context.visited and f not in context.settled]


def choose_frontier(context: Context) -> tuple[Candidate, Route] | None:
    frontiers = open_frontiers(context)
    options = []
    for route in (ON_THIS_FLOOR, BY_KNOWN_STAIRS, FROM_AFAR):
        prices = _prices(context, frontiers, _reach(context, frontiers, route))
        options += [
            (_priority(context, frontier, route, price), price, n, route)
            for n, (frontier, price) in enumerate(zip(frontiers, prices, strict=True))
            if price < math.inf
        ]
        if options and min(options)[0] < Priority.OTHER_FLOOR:  # no later route can do better
            break
    return (frontiers[min(options)[2]], min(options)[3]) if options else None


def _priority(
    context: Context, frontier: Candidate, route: Route, price: float = math.inf
) -> Priority:
    if is_entrance(frontier):
        minor = frontier.strength < 2
    else:
        small = frontier.strength < context.settings.frontier_cells
        minor = small and frontier.kind is Kind.TRAVERSABLE_FRONTIER
    if route is FROM_AFAR:
        return Priority.MINOR_FROM_AFAR if minor else Priority.MINOR
    if minor and frontier.strength < 1:
        return Priority.HIDDEN_FLOOR
    if minor:
        at_hand = route is ON_THIS_FLOOR and price <= AT_HAND
        return Priority.MINOR_AT_HAND if at_hand else Priority.MINOR
    if route is BY_KNOWN_STAIRS:
        return Priority.OTHER_FLOOR
    if frontier.kind is Kind.TRAVERSABLE_FRONTIER:
        return Priority.THIS_FLOOR
    if (1.0 if frontier.kind is Kind.ASCENT_FRONTIER else -1.0) == context.last_way:
        return Priority.FLIGHT_ONWARD if is_entrance(frontier) else Priority.EDGE_ONWARD
    return Priority.FLIGHT_BACK if is_entrance(frontier) else Priority.EDGE_BACK


def _reach(context: Context, frontiers: Sequence[Candidate], route: Route) -> TravelCosts:
    return context.reach(
        [frontier.position for frontier in frontiers], route.beside, 0.07, route.mode
    )


def _prices(context: Context, frontiers: Sequence[Candidate], reach: TravelCosts) -> Floats:
    pose, s = context.pose, context.settings
    turns = [abs(wrap(heading(f.position - pose.feet) - pose.yaw)) for f in frontiers]
    sizes = [min(frontier.strength, LARGEST_BONUS) for frontier in frontiers]
    return reach.costs + s.turn_cost * np.array(turns) - s.size_bonus * np.array(sizes)


def visit(
    context: Context, frontier: Candidate, route: Route, may_be_outbid: bool = True
) -> Behaviour[None]:
    """Goes to the frontier, locked on it while it lasts, and looks past it."""
    progress = Progress(context)
    steps = 0
    while True:
        frontiers = open_frontiers(context)
        latest = context.successor(frontier, frontiers)
        if latest is None:
            return
        frontier = latest
        contenders = [frontier]
        if may_be_outbid and _priority(context, frontier, route) is Priority.THIS_FLOOR:
            contenders += [
                f for f in frontiers if _priority(context, f, route) is Priority.THIS_FLOOR
            ]
        reach = _reach(context, contenders, route)
        if not reach.reachable[0]:
            return
        if steps >= context.settings.grace_steps and _is_outbid(context, contenders, reach):
            return
        behind_wall = context.drives and reach.costs[0] > ROUND_A_WALL
        if is_at(context, reach.places[0], context.settings.arrival) and not behind_wall:
            break
        if progress.stalled():
            context.visited.add(frontier)
            return
        steps += 1
        yield Move(route.mode, context.travel_tilt, target=reach.places[0])

    if is_entrance(frontier):
        yield from enter_flight(context, frontier)
        return
    down = frontier.kind is Kind.DESCEND_FRONTIER
    yaw = heading(frontier.position + 0.5 * frontier.direction - context.pose.feet)
    tilt, beyond = (
        STEEP if down else context.travel_tilt,
        frontier.position + 0.1 * frontier.direction,
    )
    for move in look(context, route.mode, yaw, tilt, attend=down, at=beyond):
        yield move
        if context.successor(frontier, context.update.frontiers) is None:
            return
    # A round robot gets any view that it wants, so a second visit would show it no more.
    is_thorough = context.drives or context.settings.shortest_search
    is_settled = is_thorough and not context.body.length and not down
    (context.settled if is_settled else context.visited).add(frontier)


def _is_outbid(context: Context, frontiers: Sequence[Candidate], reach: TravelCosts) -> bool:
    """Whether another frontier has become so much cheaper than the first that the lock breaks."""
    prices = _prices(context, frontiers, reach)
    return bool(prices[0] - prices.min() > 1.0 + reach.costs[0] / 2)
