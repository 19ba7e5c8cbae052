"""The last resort when no frontier is left: look again from where the robot has been.

After a restart, the posts of the loaded map stand for those places. Things may have moved
there, so they come before the scraps of unseen floor.
"""

import math

import numpy as np

from crossnav.arrays import Floats
from crossnav.messages import Mode
from crossnav.policy.context import Behaviour, Context, Move
from crossnav.policy.motions import Progress, is_at, turn_round

MODE = Mode.POI_NAVIGATION
SPACING, IN_SIGHT = 2.0, 2.6  # m between posts, and to one that a look from another stands for
PASSED = 15.0  # m of travel that a post is worse by if this search has already gone past it


class Rounds:
    def __init__(self) -> None:
        self._posts: list[Floats] = []
        self._passed: set[int] = set()
        self._done: set[int] = set()
        self._stale: set[int] = set()  # loaded posts that the robot has not been near since
        self._has_loaded_posts = False

    def restart(self) -> None:
        self._passed.clear()
        self._done.clear()

    def pass_by(self, feet: Floats, loaded: Floats) -> None:
        if len(loaded) and not self._has_loaded_posts:
            self._stale = set(range(len(self._posts), len(self._posts) + len(loaded)))
            self._posts += list(loaded.astype(float))
            self._has_loaded_posts = True
        near = {n for n, post in enumerate(self._posts) if math.dist(post, feet) < SPACING}
        if not near:
            near = {len(self._posts)}
            self._posts.append(feet)
        self._passed |= near
        self._stale -= near

    def next_visit(self, context: Context, only_stale: bool = False) -> Behaviour[None] | None:
        among = sorted(self._stale) if only_stale else range(len(self._posts))
        left = [n for n in among if n not in self._done]
        reach = context.reach([self._posts[n] for n in left], 0.4, 0.15, MODE)
        if not reach.reachable.any():
            return None
        best = int(np.argmin(reach.costs + [PASSED * (n in self._passed) for n in left]))
        self._done.add(left[best])
        place = reach.places[best]
        if (storey := context.survey.storey_of(place)) is not None:
            for n in left:
                near = math.dist(self._posts[n], place) < IN_SIGHT
                if near and storey.has_clear_view(place, self._posts[n], 0.0):
                    self._done.add(n)
        return _look_round_at(context, place)


def _look_round_at(context: Context, place: Floats) -> Behaviour[None]:
    progress = Progress(context)
    while not is_at(context, place, context.settings.arrival):
        if progress.stalled():
            return
        yield Move(MODE, context.travel_tilt, target=place)
    yield from turn_round(context, MODE, 0.0)  # level, to see what the way there did not show
