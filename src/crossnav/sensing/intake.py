"""Makes frames of what a camera driver publishes, for the node and for bags alike.

Messages are anything shaped like those of `sensor_msgs`. No clock is read, only their stamps.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from crossnav.errors import CrossNavError
from crossnav.sensing.camera_poses import CameraPoses
from crossnav.sensing.colour_images import decode_colour
from crossnav.sensing.depth_images import check_scale, decode_depth
from crossnav.sensing.frame import Frame, Observation, TrueLabels
from crossnav.sensing.ingest import Ingest
from crossnav.sensing.lens import Calibration, read_calibration, straighten
from crossnav.sensing.raw_images import raw_pixels
from crossnav.sensing.registration import register, upright
from crossnav.sensing.stamps import SECOND
from crossnav.sensing.stream import MAX_WAITING, Stream, frame_of, stamp_of
from crossnav.sensing.topic_names import is_rectified, words
from crossnav.sensing.unusable import Unusable

if TYPE_CHECKING:
    from crossnav.settings import Settings

COLOUR_PERIOD = SECOND * 24 // 100  # the least between colour frames: about four a second
SAME_MOMENT = SECOND // 50  # colour does not wait for a depth image nearer in time than this
MAX_PAIR_GAP = SECOND * 3 // 10  # between colour and the depth that it is given
DEPTH_KEPT = 32  # frames, for colour that comes late
NO_COLOUR = np.zeros((0, 0, 3), np.uint8)


@dataclass(frozen=True)
class Capture:
    stamp: int
    frame: Frame  # its colour has size 0 if it is depth alone


class CameraIntake:
    """Add messages in any order, and call `captures` after each."""

    def __init__(self, settings: "Settings", poses: CameraPoses, first_id: int = 0) -> None:
        colour, depth = settings.camera.colour_topic, settings.camera.depth_topic
        # Depth that is called neither raw nor rectified was registered to the colour as it is.
        follows_colour = is_rectified(colour) and "raw" not in words(depth)
        self.colour = Stream("colour", colour, is_rectified(colour))
        self.depth = Stream("depth", depth, is_rectified(depth) or follows_colour)
        self.counts: Counter[str] = Counter({"depth frames": 0, "colour frames": 0})
        self.drops: Counter[str] = Counter()  # by stream and cause
        self.reasons: dict[str, str] = {}  # the latest explanation of each of those
        self._poses, self._ingest, self._first_id = poses, Ingest(settings), first_id
        self._stale_after = settings.robot.stale_after
        self._needs_labels = settings.perception.source == "truth"
        self._labels: deque[Any] = deque(maxlen=MAX_WAITING)
        self._recent: deque[Capture] = deque(maxlen=DEPTH_KEPT)
        self._colour_due = 0

    def add_depth(self, image: Any) -> None:
        if self._admit(self.depth, image):
            self.depth.waiting.append(image)

    def add_colour(self, image: Any) -> None:
        if self._admit(self.colour, image) and stamp_of(image) >= self._colour_due:
            self.colour.waiting.append(image)
            self._colour_due = stamp_of(image) + COLOUR_PERIOD

    def add_labels(self, labels: Any) -> None:
        self._labels.append(labels)

    def captures(self, last: bool = False) -> Iterator[Capture]:
        """What has become ready, depth first. With `last`, nothing is kept waiting."""
        yield from self._drain(self.depth, self._is_posed, self._depth_frame, last)
        yield from self._drain(self.colour, self._is_paired, self._colour_frame, last)

    def drop(self, stream: Stream, error: CrossNavError) -> None:
        stream.cause = error.cause if isinstance(error, Unusable) else "broken"
        name = f"{stream.name}: {stream.cause}"
        self.drops[name] += 1
        self.reasons[name] = stream.problem = str(error)
        if stream is self.colour and not stream.waiting:
            self._colour_due = 0

    def _admit(self, stream: Stream, image: Any) -> bool:
        stamp, newest = stamp_of(image), stream.newest
        if newest is not None and stream.jumps_back(stamp):
            self._start_again(stream, (stamp + newest) // 2)
        elif newest is not None and stamp <= newest:
            stuck = f"The stamps do not advance past {newest / SECOND:.3f} s. Check that the "
            stuck += "driver stamps its images, and that only one driver publishes them."
            self.drop(stream, Unusable("out of order", stuck))
            return False
        stream.newest = stamp
        return True

    def _start_again(self, stream: Stream, midway: int) -> None:
        """Time jumped back. Whatever is later than `midway` belongs to the time before."""
        stream.waiting.clear()
        self._colour_due = 0
        if stream is self.depth:
            self.counts["time jumps"] += 1
            self._recent.clear()
            self._poses.tree.forget_after(midway)

    def _drain(
        self,
        stream: Stream,
        is_ready: Callable[[Stream, Any], bool],
        make: Callable[[Any], Frame],
        last: bool,
    ) -> Iterator[Capture]:
        while stream.waiting:
            if not (last or stream.is_overdue() or is_ready(stream, stream.waiting[0])):
                return
            image, stream.problem, stream.cause = stream.waiting.popleft(), "", ""
            try:
                frame = make(image)
            except CrossNavError as error:
                self.drop(stream, error)
                continue
            self.counts[f"{stream.name} frames"] += 1
            yield Capture(stamp_of(image), frame)

    def _is_posed(self, stream: Stream, image: Any) -> bool:
        calibrated = self._info(stream, image) is not None
        return calibrated and self._poses.has_reached(frame_of(image), stamp_of(image))

    def _is_paired(self, stream: Stream, image: Any) -> bool:
        stamp = stamp_of(image)
        if self._needs_labels and not (self._labels and stamp_of(self._labels[-1]) >= stamp):
            return False
        has_depth = bool(self._recent) and self._recent[-1].stamp >= stamp - SAME_MOMENT
        return has_depth and self._is_posed(stream, image)

    def _info(self, stream: Stream, image: Any) -> Any:
        """Registered images share a camera, so one camera info serves both."""
        if stream.info is not None:
            return stream.info
        other = (self.colour if stream is self.depth else self.depth).info
        return other if other is not None and frame_of(other) == frame_of(image) else None

    def _calibration(self, stream: Stream, image: Any) -> Calibration:
        if (info := self._info(stream, image)) is None:
            missing = "There is no camera info for it, which the driver must publish."
            raise Unusable("no camera info", missing)
        return read_calibration(info, stream.rectified)

    def _depth_frame(self, image: Any) -> Frame:
        raw, stamp = decode_depth(image), stamp_of(image)
        check_scale(raw)
        depth, k = straighten(raw, self._calibration(self.depth, image))
        poses = self._poses.at(frame_of(image), stamp)
        frame_id = self._first_id + self.counts["depth frames"]
        frame = self._ingest.process(Observation(frame_id, NO_COLOUR, depth, k, *poses))
        self._recent.append(Capture(stamp, frame))
        self.depth.problem = self._doubt(frame, image)
        return frame

    def _doubt(self, frame: Frame, image: Any) -> str:
        """What is wrong with a depth frame that can still be used."""
        waited = ((self.depth.newest or 0) - stamp_of(image)) / SECOND
        if waited > self._stale_after:
            return (
                f"The image waited {waited:.2f} s for its pose, which is too long to drive by. "
                f"Publish TF from {self._poses.slowest_link(frame_of(image))} sooner or more often."
            )
        if not frame.depth.any():
            return "The image has no valid reading. Check that nothing covers the camera."
        return ""

    def _colour_frame(self, image: Any) -> Frame:
        stamp, calibration = stamp_of(image), self._calibration(self.colour, image)
        poses = self._poses.at(frame_of(image), stamp)
        nearest = min(self._recent, key=lambda depth: abs(depth.stamp - stamp), default=None)
        if nearest is None or abs(nearest.stamp - stamp) > MAX_PAIR_GAP:
            raise Unusable(
                "no depth",
                f"No depth frame was made within {MAX_PAIR_GAP / SECOND} s of it. Check that depth "
                "arrives, on the same clock, and that colour is less than a second behind.",
            )
        colour, k = straighten(decode_colour(image), calibration)
        depth = register(nearest.frame, k, poses[0])
        frame = Frame(self._recent[-1].frame.id, np.ascontiguousarray(colour), depth, k, *poses)
        if self._needs_labels:
            frame = replace(frame, labels=self._labels_at(stamp, calibration))
        return upright(frame)

    def _labels_at(self, stamp: int, calibration: Calibration) -> TrueLabels:
        for labels in reversed(self._labels):
            if stamp_of(labels) == stamp:
                instances, _ = straighten(raw_pixels(labels.instances), calibration)
                return TrueLabels(np.ascontiguousarray(instances), tuple(labels.categories))
        raise Unusable(
            "no labels",
            "Perception 'truth' needs a simulator's labels with the same stamp. Use perception "
            "'neural' with a real camera.",
        )
