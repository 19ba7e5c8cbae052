import numpy as np
import pytest
from camera_rig import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO

from crossnav.mapping.stage import VoxelMapping
from crossnav.messages import VoxelState
from crossnav.sensing.camera_poses import CameraPoses
from crossnav.sensing.intake import CameraIntake
from crossnav.sensing.transform_tree import TransformTree
from crossnav.settings import load_settings


class Fed:
    """An intake that is given topics and messages, and the frames that it has made of them."""

    def __init__(self, messages=(), source="neural", **camera):
        overrides = {"camera": camera, "perception": {"source": source}}
        self.settings, self.tree = load_settings(overrides=overrides), TransformTree()
        self.intake = CameraIntake(self.settings, CameraPoses(self.tree, "map", "base_link", 0.0))
        self.depth, self.colour = [], []
        self.feed(*messages)

    def feed(self, *messages):
        intake = self.intake
        takers = {
            DEPTH: intake.add_depth,
            COLOUR: intake.add_colour,
            DEPTH_INFO: lambda info: setattr(intake.depth, "info", info),
            COLOUR_INFO: lambda info: setattr(intake.colour, "info", info),
            "/tf": lambda links: self.tree.add(links, static=False),
            "/tf_static": lambda links: self.tree.add(links, static=True),
            "labels": intake.add_labels,
        }
        for topic, message in messages:
            takers[topic](message)
            for capture in intake.captures():
                (self.colour if capture.frame.colour.size else self.depth).append(capture.frame)

    def occupied(self):
        mapping = VoxelMapping(self.settings)
        for frame in self.depth:
            mapping.integrate(frame)
        centres, states = mapping.voxels()
        surface = centres[states == VoxelState.OCCUPIED].astype(float).round(2)
        return np.unique(surface, axis=0)


@pytest.fixture(scope="session")
def fed():
    return Fed
