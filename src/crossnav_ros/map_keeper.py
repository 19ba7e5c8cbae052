"""The `save_map` and `load_map` services, and the saves to the file given at launch."""

from collections.abc import Callable
from pathlib import Path

from lifelong_crossnav.srv import LoadMap, SaveMap

from crossnav.errors import CrossNavError
from crossnav.storage.keeping import real_path
from crossnav.storage.stages import check_keepable, load_stages
from crossnav_ros import topics
from crossnav_ros.diagnostics import Health
from crossnav_ros.farewell import Farewell
from crossnav_ros.map_calls import MapCalls
from crossnav_ros.stage_node import StageNode


class MapKeeper:
    def __init__(self, node: StageNode, end_search: Callable[[str], None]) -> None:
        self._node, self._end_search, self._file = node, end_search, node.keeping.file
        if self._file is not None:
            if self._file.exists():
                load_stages(self._file, node.settings, ())
            check_keepable(self._file, node.settings)
        self._calls = MapCalls(node)
        self._is_saving = self._has_said_farewell = False
        self._reloaded: int | None = None  # the id of the map that was given up
        self._health = Health()
        self.is_loading = False
        node.diagnostics.sources.append(lambda: self._health)
        node.serve(topics.SAVE_MAP, self._on_save)
        node.serve(topics.LOAD_MAP, self._on_load)
        if self._file is not None:
            self._farewell = Farewell(node)
            node.every(node.keeping.save_period, self._save_if_idle)
            node.every(0.05, self._save_if_ending)

    def reload(self, map_id: int) -> bool:
        """Loads the map again, once. False if that has failed."""
        if self._reloaded != map_id:
            self._reloaded, self._reload = map_id, self._node.jobs.aside(self._load_again)
        return not self._reload.done() or self._reload.result()

    async def _on_save(self, request: SaveMap.Request, _: SaveMap.Response) -> SaveMap.Response:
        try:
            path = self._path(request.path)
            await self._node.jobs.aside(lambda: self._calls.save(path, asked=True))
        except CrossNavError as error:
            return SaveMap.Response(refusal=str(error))
        return SaveMap.Response(path=str(path))

    async def _on_load(self, request: LoadMap.Request, _: LoadMap.Response) -> LoadMap.Response:
        try:
            path = self._path(request.path)
            await self._node.jobs.aside(lambda: self._load(path))
        except CrossNavError as error:
            return LoadMap.Response(refusal=str(error))
        return LoadMap.Response(path=str(path))

    def _path(self, given: str) -> Path:
        if given:
            return real_path(given)
        if self._file is None:
            raise CrossNavError("Name a file, since the graph was launched without map:=FILE.")
        return self._file

    def _load(self, path: Path | None) -> None:
        def hold() -> None:
            self.is_loading = True
            if path is not None:
                self._end_search("Another map was loaded.")

        try:
            self._calls.load(path, hold)
        finally:
            self.is_loading = False

    def _load_again(self) -> bool:
        try:
            self._load(None)
        except CrossNavError as error:
            self._report(Health(problems=[str(error)]))
            return False
        return True

    def _save_if_idle(self) -> None:
        """Not while a node is starting or gone, which the guard tells of."""
        if self._calls.is_ready and not (self._is_saving or self._farewell.has_begun):
            self._is_saving = True
            self._node.jobs.aside(lambda: self._keep(last=False))

    def _save_if_ending(self) -> None:
        if self._farewell.has_begun and not self._has_said_farewell:
            self._has_said_farewell = True
            self._end_search("The graph is ending.")
            self._calls.hurry()
            self._node.jobs.aside(lambda: self._keep(last=True))

    def _keep(self, last: bool) -> None:
        path = self._path("")
        try:
            if self._calls.save(path, asked=False, last=last):
                self._node.diagnostics.counts["saves"] += 1
                self._report(Health())
                if last:
                    self._node.get_logger().info(f"Saved the map {path}.")
            else:
                note = f"The map {path} is not saved again until the camera has confirmed it."
                self._report(Health(notes=[note]))
        except CrossNavError as error:
            self._report(Health(problems=[str(error)]))
        finally:
            self._is_saving = False
            if last:
                self._farewell.release()

    def _report(self, health: Health) -> None:
        if health != self._health:
            for text in (*health.problems, *health.notes):
                self._node.get_logger().warning(text)
        self._health = health
