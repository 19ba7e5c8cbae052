"""Where the camera and the robot were when an image was taken, or why TF cannot say."""

import math
from dataclasses import dataclass

import numpy as np

from crossnav.arrays import Floats
from crossnav.sensing.stamps import SECOND
from crossnav.sensing.transform_tree import TransformTree, at_feet
from crossnav.sensing.unusable import Unusable

OTHER_CLOCK = 30 * SECOND  # a greater gap between an image and TF is no mere delay
STEEPEST = math.sin(math.radians(40))  # no camera that a robot steers by looks further up
BODY_FROM_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
FRAMES_NAMED = 12


@dataclass(frozen=True)
class CameraPoses:
    tree: TransformTree
    map_frame: str
    base_frame: str | None  # None for a camera that is carried by no robot
    base_height: float = 0.0  # m from the ground to the base frame

    def has_reached(self, camera: str, stamp: int) -> bool:
        """Whether TF has come as far as `stamp`, so that waiting would bring nothing more."""
        return all(
            self.tree.connects(self.map_frame, frame)
            and all(
                link.stamps and link.stamps[-1] >= stamp
                for link in self.tree.moving_links(self.map_frame, frame).values()
            )
            for frame in self._frames(camera)
        )

    def at(self, camera: str, stamp: int) -> tuple[Floats, Floats]:
        """`map_from_camera`, and `map_from_base` at the feet."""
        map_from_camera = self._lookup(camera, stamp)
        map_from_base: Floats = np.eye(4)
        if self.base_frame is None:
            map_from_base[:3, 3] = map_from_camera[:3, 3]
        else:
            map_from_base = self._lookup(self.base_frame, stamp)
        self._check_optical(camera, stamp, float(map_from_base[:3, 2] @ map_from_camera[:3, 2]))
        return map_from_camera, at_feet(map_from_base, self.base_height)

    def slowest_link(self, camera: str) -> str:
        links = self.tree.moving_links(self.map_frame, camera)
        if self.base_frame is not None:
            links |= self.tree.moving_links(self.map_frame, self.base_frame)
        child = min(links, key=lambda name: links[name].stamps[-1:], default=camera)
        return f"{self.tree.links[child].parent} to {child}" if links else camera

    def _frames(self, camera: str) -> list[str]:
        return [camera] if self.base_frame is None else [camera, self.base_frame]

    def _lookup(self, frame: str, stamp: int) -> Floats:
        pose = self.tree.lookup(self.map_frame, frame, stamp)
        if pose is not None:
            return pose
        if self.tree.connects(self.map_frame, frame):
            raise self._out_of_time(frame, stamp)
        raise Unusable("no TF", self._unconnected(frame))

    def _unconnected(self, frame: str) -> str:
        known = sorted(self.tree.frames())
        if not known:
            return "No TF has arrived. Start the robot's driver and its localisation."
        if self.map_frame not in known:
            roots = sorted({self.tree.ancestors(name)[-1] for name in known})
            return (
                f"TF has no frame {self.map_frame!r}; it starts from {', '.join(roots)}. Start "
                "localisation, or set robot.map_frame to a fixed frame such as odom."
            )
        if frame == self.base_frame and frame not in known:
            nearest_first = sorted(known, key=lambda name: len(self.tree.ancestors(name)))
            return (
                f"TF has no frame {frame!r}. Set robot.base_frame to the robot's own; TF has "
                f"{', '.join(nearest_first[:FRAMES_NAMED])}."
            )
        return (
            f"TF does not link {frame!r} to {self.map_frame!r}: nothing is above "
            f"{self.tree.ancestors(frame)[-1]!r}. Publish the missing transform, such as the "
            "camera's mounting on the robot."
        )

    def _out_of_time(self, frame: str, stamp: int) -> Unusable:
        links = self.tree.moving_links(self.map_frame, frame)
        child, link = next(pair for pair in links.items() if pair[1].at(stamp) is None)
        name = f"TF from {link.parent} to {child}"
        if not link.stamps:
            return Unusable("late TF", f"{name} has not resumed since time jumped back.")
        gap = stamp - link.stamps[-1]
        if abs(gap) > OTHER_CLOCK:
            return Unusable(
                "clocks",
                f"The image is stamped {stamp / SECOND:.1f} s, but {name} is at "
                f"{link.stamps[-1] / SECOND:.1f} s: a gap of {abs(gap) / SECOND:.1f} s. If that TF "
                "is still published, the two use different clocks: give every node the same "
                "use_sim_time, and synchronise the computers.",
            )
        if gap > 0:
            return Unusable(
                "late TF",
                f"{name} is {gap / SECOND:.2f} s behind the image. Check that its publisher runs "
                "and keeps up, and that the computers' clocks agree.",
            )
        return Unusable(
            "before TF",
            f"The image is {(link.stamps[0] - stamp) / SECOND:.2f} s older than all that is known "
            f"of {name}. If that lasts, synchronise the computers' clocks.",
        )

    def _check_optical(self, camera: str, stamp: int, rise: float) -> None:
        """`rise` is the upward part of the frame's z axis, along which depth runs."""
        named_optical = "optical" in camera
        meant = None if named_optical else self._optical_frame_of(camera, stamp)
        looks_up = rise > STEEPEST and not (named_optical and self.base_frame is None)
        if meant or looks_up:
            raise Unusable(
                "body frame",
                f"The image is stamped with {camera!r}, which is likely a body frame (x forward, "
                "z up) and not an optical frame (z forward, y down). Make the driver stamp it with "
                + (f"{meant!r}." if meant else "an optical frame, and publish that in TF."),
            )

    def _optical_frame_of(self, body: str, stamp: int) -> str | None:
        below = (f for f in self.tree.links if "optical" in f and body in self.tree.ancestors(f))
        for frame in sorted(below, key=lambda name: "depth" not in name):
            pose = self.tree.lookup(body, frame, stamp)
            if pose is not None and np.abs(pose[:3, :3] - BODY_FROM_OPTICAL).max() < 0.1:
                return frame
        return None
