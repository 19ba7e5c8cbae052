"""Shares episodes among Dask workers: on this machine, or in a cluster that already runs."""

import asyncio
import contextlib
import logging
import os
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, wait

from crossnav.errors import CrossNavError
from crossnav.settings import Settings
from crossnav_bridge.episodes import Episode
from crossnav_bridge.evaluation import Evaluation
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.runner import Player, keep
from crossnav_bridge.scene_loader import SceneLoader, group_by_scene
from crossnav_bridge.scoring import EpisodeResult

CONNECT_SECONDS = 10.0
LOOK_SECONDS = 2.0  # between two looks for workers that have joined
DASK_SETTINGS = {
    "distributed.scheduler.allowed-failures": 0,  # an episode that kills a worker is not retried
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}


class EpisodeQueue:
    """Keeps each worker in one scene for as long as that scene has episodes left."""

    def __init__(self, episodes: list[Episode]) -> None:
        self._groups = group_by_scene(episodes)
        self._group_of: dict[Hashable, list[Episode]] = {}

    def __bool__(self) -> bool:
        return any(self._groups)

    def take(self, worker: Hashable) -> Episode | None:
        if not self._group_of.get(worker):
            if not (left := [group for group in self._groups if group]):
                return None
            taken = {id(group) for group in self._group_of.values()}
            untouched = (group for group in left if id(group) not in taken)
            self._group_of[worker] = next(untouched, max(left, key=len))
        return self._group_of[worker].pop(0)


@dataclass(frozen=True)
class _Setup:
    """What a worker needs for one run. Its paths hold in any working folder."""

    run: str
    settings: Settings
    folder: Path
    protocol: Protocol
    habitat: str | None

    @classmethod
    def of(cls, evaluation: Evaluation) -> "_Setup":
        job, settings = evaluation.job, evaluation.settings
        if os.path.isfile(models := settings.perception.models):
            perception = settings.perception.model_copy(update={"models": os.path.abspath(models)})
            settings = settings.model_copy(update={"perception": perception})
        folder = job.scene_folder.absolute()
        return cls(uuid4().hex, settings, folder, evaluation.protocol, job.habitat)


# A worker's process plays one episode at a time, however many threads it has, and keeps the
# models and the scene of the latest run only.
_BUSY = threading.RLock()
_PLAYERS: dict[str, Player] = {}


def _load(setup: _Setup) -> None:
    with _BUSY:
        if setup.run not in _PLAYERS:
            for run in list(_PLAYERS):
                _release(run)
            scenes = SceneLoader(setup.folder, setup.protocol, setup.habitat)
            _PLAYERS[setup.run] = Player(setup.settings, scenes)


def _play(setup: _Setup, episode: Episode) -> EpisodeResult | str:
    with _BUSY:
        _load(setup)
        return _PLAYERS[setup.run].play(episode, lambda run: None)


def _release(run: str) -> None:
    with _BUSY:
        if player := _PLAYERS.pop(run, None):
            player.close()


def run_on_workers(evaluation: Evaluation, count: int) -> None:
    """Play the pending episodes on `count` new processes."""
    with (
        dask.config.set(DASK_SETTINGS),
        LocalCluster(
            n_workers=min(count, len(evaluation.pending)),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        _share(evaluation, client)


def run_on_cluster(evaluation: Evaluation, address: str) -> None:
    """Play the pending episodes on that scheduler's workers, which are left running."""
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise CrossNavError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    try:
        with client:
            _share(evaluation, client)
    except (OSError, CancelledError) as error:
        raise CrossNavError(
            f"Lost the Dask scheduler at {address}. Finished episodes are kept; a re-run resumes."
        ) from error


def _share(evaluation: Evaluation, client: Client) -> None:
    """Only this process writes results. Workers may come and go meanwhile."""
    evaluation.scenes.close()
    setup, queue = _Setup.of(evaluation), EpisodeQueue(evaluation.pending)
    running: dict[Future, tuple[str, Episode]] = {}

    def submit(worker: str, task: Callable[..., object], *values: object) -> Future:
        return client.submit(task, *values, workers=worker, allow_other_workers=True, pure=False)

    with evaluation.progress as progress:
        if first := min(client.nthreads(), default=None):  # so that a wrong setup is said once
            loaded = submit(first, _load, setup)
            if error := loaded.exception():
                raise CrossNavError(f"A worker cannot load the navigator: {error}") from error
        while queue or running:
            busy = {worker for worker, _ in running.values()}
            for worker in sorted(set(client.nthreads()) - busy):
                if episode := queue.take(worker):
                    running[submit(worker, _play, setup, episode)] = worker, episode
            if not running:
                progress.status("waiting for a worker")
                time.sleep(LOOK_SECONDS)
                continue
            progress.status(f"running {', '.join(str(one.id) for _, one in running.values())}")
            with contextlib.suppress(asyncio.TimeoutError):
                wait(list(running), LOOK_SECONDS, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                keep(evaluation, running.pop(future)[1], _played(future))
        wait([submit(worker, _release, setup.run) for worker in client.nthreads()])


def _played(future: Future) -> EpisodeResult | str:
    error = future.exception()
    if isinstance(error, KilledWorker):
        return "The worker's process died, perhaps for lack of memory."
    return "".join(traceback.format_exception(error)) if error else future.result()
