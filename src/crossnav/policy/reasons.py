"""Why a search failed, in plain words."""

from crossnav.actions import Outcome
from crossnav.mapping.footing import START_GAP
from crossnav.messages import Kind
from crossnav.policy.context import Context

SEARCHED = "All that the robot can reach has been searched."
FORBIDDEN = "It may not take stairs, so it has not searched any other floor."
REFUSED = "The base refused stair mode, so the stairs were not taken."


def after_full_search(context: Context) -> tuple[Outcome, str]:
    why = _about_stairs(context)
    ways_down = any(f.kind is Kind.DESCEND_FRONTIER for f in context.update.frontiers)
    in_sight = ways_down or bool(context.stairs.entrances) or context.stairs_refused
    barred = why and context.drives and in_sight
    outcome = Outcome.STAIRS_NOT_TAKEN if barred else Outcome.NOTHING_LEFT_TO_EXPLORE
    return outcome, " ".join(filter(None, (SEARCHED, _about_camera(context), why)))


def when_stuck(context: Context) -> str:
    stuck = "The robot has long found no safe way to move."
    return " ".join(filter(None, (stuck, _about_camera(context), _about_stairs(context))))


def so_far(context: Context) -> str:
    """For a robot's search that is ended from outside, as when its time is up."""
    return _about_stairs(context) if context.drives else ""


def _about_stairs(context: Context) -> str:
    if context.stairs_refused:
        return REFUSED
    return context.stairs.refusal if context.use_stairs else FORBIDDEN


def _about_camera(context: Context) -> str:
    blind = context.pose.blind_radius
    if not context.drives or blind - context.body.turning_radius < START_GAP:
        return ""
    return f"Its camera sees no ground within {blind:.1f} m; pitch it down, or mount it lower."
