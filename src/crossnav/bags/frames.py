"""Which of a bag's TF frames are the map and the robot's base."""

from crossnav.bags.reader import TF_TYPE, Bag
from crossnav.errors import CrossNavError
from crossnav.sensing.transform_tree import TransformTree, frame_name

FIXED_FRAMES = ("map", "world", "odom")  # the best first
BASE_FRAMES = ("base_footprint", "base_link", "body")


def tf_topics(bag: Bag, camera_topic: str) -> list[str]:
    """Where the camera's namespace has TF of its own, that of other robots is left out."""
    topics = bag.topics(TF_TYPE)
    namespaces = {topic: topic.rpartition("/")[0] + "/" for topic in topics}
    above = [topic for topic in topics if camera_topic.startswith(namespaces[topic])]
    return above if any(namespaces[topic] != "/" for topic in above) else topics


def is_static(topic: str) -> bool:
    return topic.endswith("_static")


def read_tree(bag: Bag, topics: list[str]) -> TransformTree:
    tree = TransformTree()
    for topic, message in bag.messages(topics):
        if message is not None:
            tree.add(message, is_static(topic))
    return tree


def choose_map_frame(tree: TransformTree, camera: str, wanted: str | None) -> str:
    if not tree.links:
        raise CrossNavError(
            "The bag has no TF, so nothing says where the camera was. Record /tf and /tf_static."
        )
    if camera not in tree.frames():
        raise CrossNavError(
            f"The depth is stamped with the frame {camera!r}, which the bag's TF lacks. It has "
            f"{', '.join(sorted(tree.frames()))}. Record /tf_static too."
        )
    if wanted is not None:
        return _linked(tree, camera, wanted)
    root = tree.ancestors(camera)[-1]
    fixed = _by_name(tree, camera, FIXED_FRAMES)
    if fixed is None and not tree.moving_links(root, camera):
        raise CrossNavError(
            f"TF does not say how the camera moves: nothing is above {root!r}. Record /tf with "
            f"localisation running, and /tf_static. If it stood still, give --map-frame {root}."
        )
    return fixed or root


def choose_base_frame(tree: TransformTree, camera: str, wanted: str | None) -> str | None:
    if wanted is not None:
        return _linked(tree, camera, wanted)
    return _by_name(tree, camera, BASE_FRAMES)


def _by_name(tree: TransformTree, camera: str, names: tuple[str, ...]) -> str | None:
    """A name may have a robot's prefix. The camera's own ancestors come before other frames."""
    linked = tree.ancestors(camera) + _linked_frames(tree, camera)
    return next((f for name in names for f in linked if f.rpartition("/")[2] == name), None)


def _linked(tree: TransformTree, camera: str, frame: str) -> str:
    if not tree.connects(frame, camera):
        raise CrossNavError(
            f"The bag's TF does not link {frame!r} to the camera. It links "
            f"{', '.join(_linked_frames(tree, camera))}."
        )
    return frame_name(frame)


def _linked_frames(tree: TransformTree, camera: str) -> list[str]:
    return sorted(frame for frame in tree.frames() if tree.connects(frame, camera))
