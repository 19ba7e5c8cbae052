"""A stage's side of saving and loading. Layers travel as files, so they hold up no message."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from lifelong_crossnav.srv import LoadLayers, SaveLayers

from crossnav.errors import CrossNavError
from crossnav.storage.container import Layers
from crossnav.storage.fit import Fit
from crossnav.storage.map_file import naming, write_part
from crossnav.storage.stages import load_stages
from crossnav_ros import topics
from crossnav_ros.farewell import Farewell

if TYPE_CHECKING:
    from crossnav_ros.stage_node import StageNode

Commit = Callable[[], None]


class MapPart:
    """`check` runs in a thread. It raises, or gives what puts the layers in force."""

    def __init__(
        self,
        node: "StageNode",
        layers: Callable[[], Layers],
        check: Callable[[Layers], Commit],
        *,
        after_load: Callable[[], None] = lambda: None,
        fit: Callable[[], Fit] = lambda: Fit.SOUND,
    ) -> None:
        self._node, self._layers, self._check = node, layers, check
        self._after_load, self._fit = after_load, fit
        self._origin = ""
        self._checked: tuple[str, Commit] | None = None
        self._farewell: Farewell | None = None

    def start(self) -> None:
        """Gives a new stage its part of the file given at launch, if that exists yet."""
        file = self._node.keeping.file
        self._origin = str(file or "")
        if file is not None and file.exists():
            self._read(file)()

    def serve(self) -> None:
        node = self._node
        node.serve(topics.save_layers_service(node.role), self._on_save)
        node.serve(topics.load_layers_service(node.role), self._on_load)
        self._farewell = Farewell(node) if node.keeping.file else None

    def _read(self, file: Path) -> Commit:
        stage = topics.MAP_PARTS[self._node.role]
        layers = load_stages(file, self._node.settings, [stage])[stage]
        with naming(file):
            return self._check(layers)

    async def _on_save(
        self, request: SaveLayers.Request, response: SaveLayers.Response
    ) -> SaveLayers.Response:
        layers, response.origin, response.fit = self._layers(), self._origin, int(self._fit())
        try:
            await self._node.jobs.aside(lambda: write_part(Path(request.path), layers))
        except CrossNavError as error:
            response.refusal = str(error)
        if request.last and self._farewell is not None:
            self._farewell.release()
        return response

    async def _on_load(
        self, request: LoadLayers.Request, response: LoadLayers.Response
    ) -> LoadLayers.Response:
        path, jobs = request.path or self._origin, self._node.jobs
        try:
            if request.commit:
                await jobs.between_steps(lambda: self._commit(path))
            else:
                self._checked = path, await jobs.aside(lambda: self._read(Path(path)))
        except CrossNavError as error:
            response.refusal = str(error)
        return response

    def _commit(self, path: str) -> None:
        checked, self._checked = self._checked, None
        if checked is None or checked[0] != path:
            raise CrossNavError(f"The node {self._node.role} has not read {path}. Load it again.")
        with self._node.pace.slow_work():
            checked[1]()
        self._origin = path
        self._after_load()
