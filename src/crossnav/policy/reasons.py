"""Why a search failed, in plain words."""

from crossnav.actions import Outcome
from crossnav.messages import Kind
from crossnav.policy.context import Context

STUCK = "The robot has found no safe way to move for a long time."
SEARCHED = "All that the robot can reach has been searched."
FORBIDDEN = "It may not take stairs, so it has not searched any other floor."
REFUSED = "The base refused stair mode, so the stairs were not taken."


def after_full_search(context: Context) -> tuple[Outcome, str]:
    if context.stairs_refused:
        return Outcome.STAIRS_NOT_TAKEN, f"{SEARCHED} {REFUSED}"
    why = context.stairs.refusal if context.use_stairs else FORBIDDEN
    ways_down = any(f.kind is Kind.DESCEND_FRONTIER for f in context.update.frontiers)
    in_sight = ways_down or bool(context.stairs.entrances)
    outcome = Outcome.NOTHING_LEFT_TO_EXPLORE
    if why and context.drives and in_sight:
        outcome = Outcome.STAIRS_NOT_TAKEN
    return outcome, f"{SEARCHED} {why}".strip()
