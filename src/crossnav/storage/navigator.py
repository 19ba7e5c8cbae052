"""Saves and loads a Navigator's map."""

from pathlib import Path
from typing import TYPE_CHECKING

from crossnav.perception.interfaces import StairSegmenter
from crossnav.planning.stage import Planner
from crossnav.policy.stage import NavigationPolicy
from crossnav.stairs.stage import StairPerception
from crossnav.storage.stages import load_map, save_map

if TYPE_CHECKING:
    from crossnav.navigator import Navigator


def save_navigator(navigator: "Navigator", path: Path) -> None:
    save_map(path, navigator.settings, navigator.mapping, navigator.memory)


def load_navigator(navigator: "Navigator", path: Path, segmenter: StairSegmenter | None) -> None:
    """Replaces the map and ends any search, or raises and changes nothing. The stages that follow
    the map start afresh, the stair stage with the navigator's `segmenter`."""
    settings = navigator.settings
    load_map(path, settings, navigator.mapping, navigator.memory)
    navigator.stairs = StairPerception(settings, segmenter)
    navigator.policy = NavigationPolicy(settings)
    navigator.planner = Planner(settings)
    navigator.update = navigator.stair_report = navigator.decision = None
    cells = navigator.mapping.snapshot()
    navigator.stairs.update(cells)
    navigator.planner.update(cells)
