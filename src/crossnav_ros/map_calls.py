"""Saves or loads a map by calling each stage's node. It waits, so it runs in a thread."""

import math
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from lifelong_crossnav.srv import LoadLayers, SaveLayers

from crossnav.errors import CrossNavError
from crossnav.storage.fit import Fit
from crossnav.storage.keeping import Custody
from crossnav.storage.map_file import naming, read_part
from crossnav.storage.stages import save_stages
from crossnav_ros import topics
from crossnav_ros.stage_node import StageNode

MAPPING, MEMORY = "voxel_mapping", "semantic_memory"
DISCOVERY_SECONDS, ANSWER_SECONDS = 3.0, 20.0  # a node that has just died is still offered
HURRY_SECONDS = 1.0


class MapCalls:
    def __init__(self, node: StageNode) -> None:
        self._node, self._custody = node, Custody(node.keeping.file, node.settings)
        self._hurried = -math.inf
        self._savers = {n: node.caller(topics.save_layers_service(n)) for n in topics.MAP_PARTS}
        self._loaders = {n: node.caller(topics.load_layers_service(n)) for n in topics.MAP_PARTS}

    @property
    def is_ready(self) -> bool:
        return all(client.service_is_ready() for client in self._savers.values())

    def hurry(self) -> None:
        """Gives up calls that have long been under way, which would hold up the last save."""
        self._hurried = time.monotonic()

    def save(self, path: Path, *, asked: bool, last: bool = False) -> bool:
        """False if nobody `asked`, and the camera has yet to confirm the map."""
        with naming(path, "save"), tempfile.TemporaryDirectory(prefix="crossnav-") as folder:
            requests = {
                n: SaveLayers.Request(path=f"{folder}/{n}", last=last) for n in self._savers
            }
            answers = self._ask(self._savers, requests)
            fit = Fit(answers[MAPPING].fit)
            fit.check_saving()
            if fit is Fit.UNCONFIRMED and not asked:
                return False
            stages = {part: read_part(Path(folder, n)) for n, part in topics.MAP_PARTS.items()}
        self._custody.check(path, [Path(answers[name].origin) for name in (MAPPING, MEMORY)])
        save_stages(path, self._node.settings, stages)
        self._custody.note(path)
        return True

    def load(self, path: Path | None, before_commit: Callable[[], None]) -> None:
        """None stands for the file that the stages started from."""
        check = LoadLayers.Request(path=str(path or ""))
        self._ask(self._loaders, dict.fromkeys(self._loaders, check))
        before_commit()
        for name in self._loaders:
            self._ask(self._loaders, {name: LoadLayers.Request(path=check.path, commit=True)})
        if path is not None:
            self._custody.note(path)

    def _ask(self, clients: Mapping[str, Any], requests: Mapping[str, Any]) -> dict[str, Any]:
        self._wait({n: clients[n].service_is_ready for n in requests}, DISCOVERY_SECONDS)
        futures = {name: clients[name].call_async(request) for name, request in requests.items()}
        try:
            self._wait({name: future.done for name, future in futures.items()}, ANSWER_SECONDS)
        finally:
            for name, future in futures.items():
                clients[name].remove_pending_request(future)
        answers = {name: future.result() for name, future in futures.items()}
        for answer in answers.values():
            if answer.refusal:
                raise CrossNavError(answer.refusal)
        return answers

    def _wait(self, conditions: Mapping[str, Callable[[], bool]], seconds: float) -> None:
        start, context = time.monotonic(), self._node.context
        for name, holds in conditions.items():
            while not (context.ok() and holds()):
                is_overtaken = start + HURRY_SECONDS < self._hurried
                if time.monotonic() > start + seconds or is_overtaken or not context.ok():
                    raise CrossNavError(f"The node {name} does not answer.")
                time.sleep(0.02)
