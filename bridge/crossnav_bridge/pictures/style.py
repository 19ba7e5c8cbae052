"""The colours and words that the pictures share."""

from crossnav.messages import Kind, Mode

BACKGROUND = "#0e1420"
PANEL = "#182132"
TEXT = "#eef2f8"
MUTED = "#8794ab"
FLOOR = "#2d4063"
FURNITURE = "#4d6188"
WALL_SIDE = "#56678a"
WALL = "#aab9d6"
STAIRS = "#ffb43c"
STAIRS_SIDE = "#a86f1c"
FRONTIER = "#a78bff"
POI = "#ff5c5c"
GOAL_COLOURS = ("#3ddcff", "#ff7ad9", "#8cf06a")

MODES = {
    Mode.IDLE: ("Idle", MUTED),
    Mode.BASIC_EXPLORE: ("Basic Explore", FRONTIER),
    Mode.STAIR_EXPLORE: ("Stair Explore", STAIRS),
    Mode.POI_NAVIGATION: ("POI Navigation", POI),
}
KIND_COLOURS = {
    Kind.TRAVERSABLE_FRONTIER: FRONTIER,
    Kind.DESCEND_FRONTIER: FRONTIER,
    Kind.ASCENT_FRONTIER: STAIRS,
    Kind.STAIR_FRONTIER: STAIRS,
    Kind.HISTORY_POI: POI,
    Kind.LIVE_POI: POI,
}


def goal_colour(index: int) -> str:
    return GOAL_COLOURS[index % len(GOAL_COLOURS)]


def goal_label(goal: str) -> str:
    words = goal.replace("_", " ").replace("tv ", "TV ")
    return words if len(words) <= 16 else f"{words[:15]}…"
