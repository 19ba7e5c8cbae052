"""Runs a bag through the robot's own ingestion, mapping and memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crossnav.bags import cameras, frames
from crossnav.bags.reader import Bag
from crossnav.driving.settings import RobotSettings
from crossnav.errors import CrossNavError
from crossnav.mapping.stage import VoxelMapping
from crossnav.memory.stage import SemanticMemory
from crossnav.messages import VoxelState
from crossnav.perception.loading import load_object_models
from crossnav.sensing.camera_poses import CameraPoses
from crossnav.sensing.intake import CameraIntake, Capture
from crossnav.sensing.settings import CameraSettings
from crossnav.sensing.stream import Stream
from crossnav.sensing.transform_tree import TransformTree
from crossnav.sensing.unusable import Unusable
from crossnav.settings import Settings
from crossnav.storage.stages import save_map

GEOMETRY_ALONE = "To map the geometry alone, give --perception none."


@dataclass(frozen=True)
class Choices:
    """Topics and frames that the user named. The others are found in the bag."""

    depth: str | None = None
    colour: str | None = None
    map_frame: str | None = None
    base_frame: str | None = None


class Replay:
    def __init__(self, bag: Bag, settings: Settings, choices: Choices, semantic: bool) -> None:
        self._bag, self._semantic = bag, semantic
        self.depth, self.colour = _camera(bag, choices, semantic)
        self._tf_topics = frames.tf_topics(bag, self.depth.name)
        self.poses = self._camera_poses(choices)
        camera = CameraSettings.model_construct(  # a bag's topics may have any names
            depth_topic=self.depth.name, colour_topic=(self.colour or self.depth).name
        )
        # A bag does not say where the feet were, so no ground is assumed there as on a robot.
        robot = RobotSettings(map_frame=self.poses.map_frame, continuous=False)
        self._settings = settings.model_copy(update={"camera": camera, "robot": robot})
        self.intake = CameraIntake(self._settings, self.poses)

    def run(self, out: Path, on_depth_image: Callable[[], None]) -> None:
        """Writes the map only if the whole bag was read, and the map holds something."""
        mapping, memory = VoxelMapping(self._settings), None
        if self._semantic:
            memory = SemanticMemory(self._settings, load_object_models(self._settings.perception))
        cleared = [np.zeros((0, 3), np.float32)]
        for capture in self._captures(on_depth_image):
            if not capture.frame.colour.size:
                update = mapping.integrate(capture.frame)
                cleared += [update.cleared] if memory is not None else []
            elif memory is not None:
                memory.observe(capture.frame, np.vstack(cleared))
                del cleared[1:]
        self._check(mapping)
        save_map(out, self._settings, mapping, memory)

    def drop_lines(self, stream: str = "") -> list[str]:
        """What was left out and why, the most frequent cause first."""
        return [
            f"{count} dropped ({name}). {self.intake.reasons[name]}"
            for name, count in self.intake.drops.most_common()
            if name.startswith(stream)
        ]

    def _camera_poses(self, choices: Choices) -> CameraPoses:
        """Static links hold from the start, wherever they were recorded."""
        whole, camera = frames.read_tree(self._bag, self._tf_topics), self.depth.frame
        tree = TransformTree()
        tree.links = {child: link for child, link in whole.links.items() if link.static}
        map_frame = frames.choose_map_frame(whole, camera, choices.map_frame)
        base = frames.choose_base_frame(whole, camera, choices.base_frame)
        return CameraPoses(tree, map_frame, base)

    def _captures(self, on_depth_image: Callable[[], None]) -> Iterator[Capture]:
        intake, used = self.intake, [(self.depth, self.intake.depth, self.intake.add_depth)]
        if self._semantic and self.colour is not None:
            used.append((self.colour, intake.colour, intake.add_colour))
        images = {topic.name: (stream, add) for topic, stream, add in used}
        infos = [(topic.info, stream) for topic, stream, _ in used if topic.info is not None]
        for topic, stream in infos:  # it may have been recorded once, and late
            stream.info = next((m for _, m in self._bag.messages([topic]) if m is not None), None)
        for topic, message in self._bag.messages({*images, *dict(infos), *self._tf_topics}):
            if topic in images:
                self._add_image(*images[topic], message)
            elif message is not None and topic in self._tf_topics:
                self.poses.tree.add(message, frames.is_static(topic))
            elif message is not None:
                for stream in (stream for name, stream in infos if name == topic):
                    stream.info = message
            yield from intake.captures()
            if topic == self.depth.name:
                on_depth_image()
        yield from intake.captures(last=True)

    def _add_image(self, stream: Stream, add: Callable[[Any], None], image: Any) -> None:
        if image is None:
            self.intake.drop(stream, Unusable("broken", "The bag's message is corrupt."))
        else:
            add(image)

    def _check(self, mapping: VoxelMapping) -> None:
        if not self.intake.counts["depth frames"]:
            heading = f"No image of {self.depth.name} could be mapped."
            raise CrossNavError("\n".join([heading, *self.drop_lines("depth")]))
        if not (mapping.voxels()[1] == VoxelState.OCCUPIED).any():
            raise CrossNavError(
                f"The images of {self.depth.name} show no surface within "
                f"{self._settings.mapping.max_range:g} m. Check the camera and its depth's unit."
            )
        if self._semantic and not self.intake.counts["colour frames"]:
            heading = f"No colour image could be used. {GEOMETRY_ALONE}"
            raise CrossNavError("\n".join([heading, *self.drop_lines("colour")]))


def _camera(
    bag: Bag, choices: Choices, semantic: bool
) -> tuple[cameras.ImageTopic, cameras.ImageTopic | None]:
    """Even unread, the colour's name tells whether depth that is registered to it is rectified."""
    images = cameras.image_topics(bag)
    depth, colour = cameras.choose_depth(bag, images, choices.depth), None
    try:
        colour = cameras.choose_colour(images, depth, choices.colour)
    except CrossNavError:
        if semantic or choices.colour:
            raise
    if semantic and colour is None:
        raise CrossNavError(f"The bag has no colour images for the models. {GEOMETRY_ALONE}")
    return depth, colour
