"""Which of a bag's topics make up the camera."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from crossnav.bags.reader import IMAGE_TYPES, INFO_TYPE, Bag
from crossnav.errors import CrossNavError
from crossnav.sensing.colour_images import decode_colour
from crossnav.sensing.depth_images import DEPTH_ENCODINGS, decode_depth, encoding_of
from crossnav.sensing.stream import frame_of
from crossnav.sensing.topic_names import info_topic, is_compressed, is_rectified, words

PEEKED = 5  # messages, of which one must be readable
GREY = ("mono8", "8UC1", "mono16", "16UC1")
# Words that tell a camera's topics apart, but not one camera from another.
STREAM_WORDS = {"", "image", "raw", "rect", "rectified", "undistorted", "color", "colour", "rgb"}
STREAM_WORDS |= {"depth", "stereo", "aligned", "to", "registered", "converted", "preview"}


@dataclass(frozen=True)
class ImageTopic:
    name: str
    frame: str
    encoding: str
    is_depth: bool
    readable: bool
    info: str | None  # the topic of its camera info

    @property
    def camera(self) -> frozenset[str]:
        return frozenset(words(self.name) - STREAM_WORDS)


def image_topics(bag: Bag) -> list[ImageTopic]:
    infos = {topic: _first(bag, topic) for topic in bag.topics(INFO_TYPE)}
    info_frames = {topic: frame_of(first[0]) for topic, first in infos.items() if first}
    firsts = ((topic, _first(bag, topic)) for topic in bag.topics(*IMAGE_TYPES))
    return [_described(topic, first, info_frames) for topic, first in firsts if first]


def choose_depth(bag: Bag, images: list[ImageTopic], wanted: str | None) -> ImageTopic:
    if wanted is not None:
        return _named(images, wanted)
    depths = [image for image in images if image.is_depth]
    if not depths:
        raise CrossNavError(f"The bag {bag.path} has no depth images. {_listed(images)}")
    # Infrared and confidence images have the encodings of depth too.
    depths = _best(depths, lambda d: (not words(d.name).isdisjoint({"depth", "stereo"}),))
    return _of_one_camera(_best(depths, lambda d: (d.readable,)), "--depth")


def choose_colour(
    images: list[ImageTopic], depth: ImageTopic, wanted: str | None
) -> ImageTopic | None:
    if wanted is not None:
        return _named(images, wanted)
    colours = [image for image in images if not image.is_depth]
    if not colours:
        return None

    def fit(colour: ImageTopic) -> tuple[int, ...]:
        same_camera, same_frame = colour.camera == depth.camera, colour.frame == depth.frame
        shared = len(colour.camera & depth.camera)
        return colour.readable, same_camera, shared, colour.encoding not in GREY, same_frame

    return _of_one_camera(_best(colours, fit), "--colour")


def _first(bag: Bag, topic: str) -> list[Any]:
    return [message for _, message in islice(bag.messages([topic]), PEEKED) if message is not None]


def _described(topic: str, messages: list[Any], info_frames: dict[str, str]) -> ImageTopic:
    encodings = {encoding_of(message) for message in messages}
    unnamed = encodings <= {"", "png", "compressedDepth"}  # these do not say what they hold
    is_depth = "depth" in words(topic) if unnamed else not encodings.isdisjoint(DEPTH_ENCODINGS)
    readable = None
    for message in messages:
        with suppress(CrossNavError):
            (decode_depth if is_depth else decode_colour)(message)
            readable = message
            break
    sample = readable or messages[0]
    frame, beside = frame_of(sample), info_topic(topic)
    same_frame = (name for name, other in info_frames.items() if other == frame)
    info = beside if beside in info_frames else next(same_frame, None)
    return ImageTopic(topic, frame, encoding_of(sample), is_depth, readable is not None, info)


def _best(images: list[ImageTopic], merit: Callable[[ImageTopic], Any]) -> list[ImageTopic]:
    most = max(map(merit, images))
    return [image for image in images if merit(image) == most]


def _of_one_camera(images: list[ImageTopic], option: str) -> ImageTopic:
    """One camera often publishes a stream several times over. The sensor's own depth sees most."""
    if len({image.camera for image in images}) > 1:
        choices = "".join(f"\n  {option} {image.name}" for image in images)
        raise CrossNavError(f"The bag has several cameras. Choose with one of:{choices}")
    return max(
        images,
        key=lambda image: (
            image.info is not None,
            words(image.name).isdisjoint({"aligned", "registered", "converted", "preview"}),
            not is_compressed(image.name),
            is_rectified(image.name),
        ),
    )


def _named(images: list[ImageTopic], name: str) -> ImageTopic:
    for image in images:
        if image.name.lstrip("/") == name.lstrip("/"):
            return image
    raise CrossNavError(f"The bag has no images on {name}. {_listed(images)}")


def _listed(images: Iterable[ImageTopic]) -> str:
    names = ", ".join(f"{image.name} ({image.encoding})" for image in images)
    return f"Its image topics are {names}." if names else "It has no image topics at all."
