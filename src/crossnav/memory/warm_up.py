"""Runs the memory's numba loops once, so that none compiles or loads while a robot is under way."""

import numpy as np

from crossnav.memory.stage import SemanticMemory
from crossnav.perception.loading import load_object_models
from crossnav.perception.settings import PerceptionSettings
from crossnav.sensing.frame import Frame, Intrinsics, TrueLabels
from crossnav.settings import Settings

SIDE = 16  # pixels


def warm_up_memory() -> None:
    settings = Settings.model_validate({"memory": {"new_surface": 0.1, "object_memory": True}})
    memory = SemanticMemory(settings, load_object_models(PerceptionSettings(source="truth")))
    frame = Frame(
        id=0,
        colour=np.zeros((SIDE, SIDE, 3), np.uint8),
        depth=np.ones((SIDE, SIDE), np.float32),
        intrinsics=Intrinsics(SIDE, SIDE, SIDE, SIDE, SIDE / 2, SIDE / 2),
        map_from_camera=np.eye(4),
        map_from_base=np.eye(4),
        labels=TrueLabels(np.zeros((SIDE, SIDE), np.uint16), ("sofa",)),
    )
    memory.set_goal("sofa")
    for cleared in (np.zeros((0, 3)), np.array([[0.0, 0.0, 1.0]])):
        memory.observe(frame, cleared)
