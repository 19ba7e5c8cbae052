"""Shares episodes among Dask workers on this machine."""

import logging
from pathlib import Path

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, WorkerPlugin, get_worker, wait

from crossnav.settings import Settings
from crossnav_bridge.episodes import Episode
from crossnav_bridge.evaluation import Evaluation
from crossnav_bridge.protocol import Protocol
from crossnav_bridge.runner import Player, keep
from crossnav_bridge.scene_loader import SceneLoader, group_by_scene
from crossnav_bridge.scoring import EpisodeResult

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
        self._group_of: dict[int, list[Episode]] = {}

    def take(self, worker: int) -> Episode | None:
        if not self._group_of.get(worker):
            if not (left := [group for group in self._groups if group]):
                return None
            taken = {id(group) for group in self._group_of.values()}
            untouched = (group for group in left if id(group) not in taken)
            self._group_of[worker] = next(untouched, max(left, key=len))
        return self._group_of[worker].pop(0)


class _Equipment(WorkerPlugin):
    """Gives each worker its Player, again if the worker is restarted."""

    name = "crossnav"

    def __init__(self, settings: Settings, folder: Path, protocol: Protocol) -> None:
        self.settings, self.scenes = settings, SceneLoader(folder, protocol)
        self.player: Player | None = None


def _player() -> Player:
    equipment = get_worker().plugins[_Equipment.name]
    assert isinstance(equipment, _Equipment)
    equipment.player = equipment.player or Player(equipment.settings, equipment.scenes)
    return equipment.player


def _load() -> None:
    _player()


def _play(episode: Episode) -> EpisodeResult | str:
    return _player().play(episode, lambda run: None)


def run_on_workers(evaluation: Evaluation, count: int) -> None:
    """Play the pending episodes on `count` processes. Only this one writes results."""
    workers = range(min(count, len(evaluation.pending)))
    with (
        dask.config.set(DASK_SETTINGS),
        LocalCluster(
            n_workers=len(workers),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
        evaluation.progress,
    ):
        equipment = _Equipment(
            evaluation.settings, evaluation.job.scene_folder, evaluation.protocol
        )
        client.register_plugin(equipment)
        client.gather([client.submit(_load, workers=[worker], pure=False) for worker in workers])
        _share(evaluation, client, workers)


def _share(evaluation: Evaluation, client: Client, workers: range) -> None:
    queue = EpisodeQueue(evaluation.pending)
    running: dict[Future, tuple[int, Episode]] = {}

    def feed(worker: int) -> None:
        if episode := queue.take(worker):
            client.wait_for_workers(len(workers))  # one that has died comes back at a new address
            address = client.cluster.workers[worker].worker_address
            future = client.submit(
                _play, episode, workers=address, allow_other_workers=True, pure=False
            )
            running[future] = worker, episode

    for worker in workers:
        feed(worker)
    while running:
        ids = ", ".join(str(episode.id) for _, episode in running.values())
        evaluation.progress.status(f"running {ids}")
        for future in wait(list(running), return_when="FIRST_COMPLETED").done:
            worker, episode = running.pop(future)
            try:
                played = future.result()
            except KilledWorker:
                played = "The worker's process died, perhaps for lack of memory."
            keep(evaluation, episode, played)
            feed(worker)
