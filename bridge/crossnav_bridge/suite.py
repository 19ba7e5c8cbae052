"""The standard suite: 36 generated houses with 3 episodes each. It is for reporting only."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Any

from crossnav.errors import CrossNavError
from crossnav_bridge.generation import draw_episodes, scene_seed, write_scene
from crossnav_bridge.ground_truth import GroundTruth
from crossnav_bridge.progress import ProgressDisplay
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.scene import HOUSE_PREFIX
from crossnav_bridge.scene_loader import SceneLoader

SEEDS = range(1000, 1036)
PER_HOUSE = 3
# Above a third, so that a few houses in a row with no cross-floor episode do not take it below.
CROSS_FLOOR_SHARE = Fraction(2, 5)


def write_suite(out: Path, furniture: Path | None = None, houses: int = len(SEEDS)) -> None:
    """Write the first so many houses. A house's episodes do not depend on those after it."""
    loader, crossing = SceneLoader(None, load_protocol()), 0
    with ProgressDisplay("Houses", houses) as progress:
        for number, seed in enumerate(SEEDS[:houses], 1):
            scene = f"{HOUSE_PREFIX}{seed}"
            progress.status(scene)
            truth = loader.load(scene, furniture)
            owed = math.ceil(CROSS_FLOOR_SHARE * PER_HOUSE * number) - crossing
            drawn = draw_house(truth, scene, owed)
            crossing += sum(episode["cross_floor"] for episode in drawn)
            progress.advance(write_scene(scene, truth, drawn, out, furniture))
    tally = f"{crossing} of the {houses * PER_HOUSE} episodes in {out} are cross-floor"
    if houses == len(SEEDS) and 3 * crossing < houses * PER_HOUSE:
        raise CrossNavError(f"Only {tally}, which is less than a third.")
    print(f"{tally}.")


def draw_house(truth: GroundTruth, scene: str, owed: int) -> list[dict[str, Any]]:
    """Free draws, of which the last on one floor give way until `owed` are cross-floor.

    A house that has no cross-floor episode keeps its free draws.
    """
    drawn = draw_episodes(truth, PER_HOUSE, scene_seed(scene, 0))
    if len(drawn) < PER_HOUSE:
        raise CrossNavError(f"{scene} has only {len(drawn)} of {PER_HOUSE} episodes.")
    level = [index for index, episode in enumerate(drawn) if not episode["cross_floor"]]
    if (missing := min(owed, PER_HOUSE) - (PER_HOUSE - len(level))) > 0:
        spares = draw_episodes(truth, missing, scene_seed(scene, 1), cross_floor=True)
        for index, episode in zip(reversed(level), spares, strict=False):
            drawn[index] = episode
    return drawn
