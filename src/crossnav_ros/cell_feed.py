"""Keeps a stage's copy of the walkable cells whole, whatever it misses and whoever restarts."""

from collections.abc import Callable

from lifelong_crossnav import msg
from lifelong_crossnav.srv import GetCells

from crossnav.messages import Cells
from crossnav_ros import topics
from crossnav_ros.conversions.reports import cells_from_ros
from crossnav_ros.stage_node import StageNode


class CellFeed:
    """Made with each new stage. `forget` is called when the old cell ids have become void."""

    def __init__(self, node: StageNode, forget: Callable[[], None]) -> None:
        self._node, self._forget = node, forget
        self._map_id: int | None = None
        self._retired: int | None = None  # the map before a load, whose updates may yet come
        self._version = 0

    def changes(self, update: msg.MapUpdate) -> Cells:
        """The update's cells; all cells if one was missed before it; none if they are known."""
        if update.map_id == self._retired:
            return cells_from_ros(msg.Cells())
        self._enter(update.map_id)
        if update.version <= self._version:
            return cells_from_ros(msg.Cells())
        source = update
        if update.version > self._version + 1:
            self._node.diagnostics.counts["snapshots"] += 1
            source = self._node.pace.ask(topics.GET_CELLS, GetCells.Request())
            self._enter(source.map_id)
        self._version = source.version
        return cells_from_ros(source.cells)

    def renew(self) -> Cells:
        """All cells, for a stage that has just been loaded."""
        source = self._node.pace.ask(topics.GET_CELLS, GetCells.Request())
        if self._map_id != source.map_id:
            self._retired = self._map_id
        self._map_id, self._version = source.map_id, source.version
        return cells_from_ros(source.cells)

    def _enter(self, map_id: int) -> None:
        if self._map_id not in (None, map_id):
            self._version = 0
            self._forget()
        self._map_id = map_id
