"""A simulated robot's camera, as one of the drivers would present it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crossnav.arrays import Floats
from crossnav.sensing.frame import Intrinsics, TrueLabels
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.camera import RobotCamera, base_from_mount, mount_from_optical
from crossnav_bridge.robot.drivers import Driver, Stream
from crossnav_bridge.robot.stereo import MAX_RANGE

CHANNELS = {"rgb8": [0, 1, 2], "bgr8": [2, 1, 0], "bgra8": [2, 1, 0, 0]}
OFF_CENTRE = 0.01  # image widths by which a lens of its own has its axis right of the middle

Link = tuple[str, str, Floats]  # the parent frame, the child, and parent_from_child


class Picture(NamedTuple):
    stream: Stream
    intrinsics: Intrinsics
    pixels: NDArray[Any]  # in the stream's encoding


class Imitation:
    """The depth covers the mount's field of view, at the driver's width times `scale`.

    With `labels` the colour images are black, which saves the shading.
    """

    def __init__(self, robot: SimulatedRobot, driver: Driver, scale: float, labels: bool) -> None:
        self.driver, self._settings, self._labels = driver, robot.settings, labels
        self._camera = RobotCamera(robot, round(driver.depth.width * scale))
        self._colour_k = k = self._camera.intrinsics
        if lens := driver.colour_lens:
            width = round(driver.colour.width * scale)
            height, focal = round(width * 9 / 16), k.fx * width / k.width / lens.view
            centre = (width - 1) / 2 + OFF_CENTRE * width, (height - 1) / 2
            self._colour_k = Intrinsics(width, height, focal, focal, *centre)

    def links(self) -> list[Link]:
        driver = self.driver
        links = [
            (self._settings.robot.base_frame, driver.link, base_from_mount(self._settings)),
            (driver.link, driver.depth.frame, mount_from_optical()),
        ]
        if lens := driver.colour_lens:
            links.append((driver.link, driver.colour.frame, mount_from_optical(lens.left)))
        return links

    def capture(self) -> tuple[Picture, Picture, TrueLabels | None]:
        """The depth, the colour, and the labels of the colour image."""
        camera, driver, lens = self._camera, self.driver, self.driver.colour_lens
        image, depth, labels = camera.render(
            self._colour_k, lens.left if lens else 0.0, colour=not self._labels, labels=self._labels
        )
        if lens:
            _, depth, _ = camera.render(camera.intrinsics, 0.0, colour=False, labels=False)
        image = image.take(CHANNELS[driver.colour.encoding], axis=2)
        image[..., 3:] = 255
        return (
            Picture(driver.depth, camera.intrinsics, self._measure(depth)),
            Picture(driver.colour, self._colour_k, image),
            labels,
        )

    def _measure(self, depth: Floats) -> NDArray[Any]:
        millimetres = self._camera.noise.apply(depth)
        if self.driver.depth.encoding == "16UC1":
            return millimetres
        metres = np.where(millimetres > 0, millimetres / np.float32(1000), np.float32(np.nan))
        metres[depth < self._settings.mount.min_range] = -np.inf  # as REP 117 says
        metres[(depth == 0) | (depth > MAX_RANGE)] = np.inf
        return metres
