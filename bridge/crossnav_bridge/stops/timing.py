"""`crossnav bench stops`: the time from each fault to the stop command."""

from collections.abc import Callable

from crossnav_bridge.stops.faults import FAULTS, Fault
from crossnav_bridge.stops.rig import Rig, open_rig

LIMIT = 0.5  # s
LONGEST = 3.0  # s; a stop that has not come by then counts as none


def time_stops(repeats: int, on_trial: Callable[[str], None]) -> dict[str, list[float | None]]:
    """Seconds by cause, or None where no stop came. Each repeat has a new graph."""
    seconds: dict[str, list[float | None]] = {cause: [] for cause in FAULTS}
    for _ in range(repeats):
        with open_rig() as rig:
            for cause, fault in FAULTS.items():
                on_trial(cause)
                seconds[cause].append(time_stop(rig, fault))
    return seconds


def time_stop(rig: Rig, fault: Fault) -> float | None:
    with fault(rig) as start:
        first = len(rig.commands)

        def stops() -> list[float]:
            return [sent.wall - start for sent in rig.commands[first:] if not any(sent.velocity)]

        rig.wait_for(LONGEST, or_until=stops)
        rig.wait_for(LIMIT)
    return min(stops(), default=None)
