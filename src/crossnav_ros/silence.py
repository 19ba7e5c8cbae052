"""Why nothing arrives on a topic, or nobody hears one, as far as the ROS graph tells."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from rclpy.node import Node
from rclpy.qos import QoSCompatibility, qos_check_compatible
from rclpy.topic_endpoint_info import TopicEndpointInfo

from crossnav_ros.topics import IMAGE_LAYER

MOST_CANDIDATES = 6
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


def why_silent(node: Node, topic: str, types: Sequence[str], fix: str) -> str:
    """For a topic that `node` subscribes to. `fix` says how to choose another one."""
    name = node.resolve_topic_name(topic)
    publishers = node.get_publishers_info_by_topic(name)
    if not publishers:
        candidates = _candidates(node, name, types, node.count_publishers)
        if not candidates:
            return (
                f"Nothing publishes {name}, or any other {_short(types[0])} topic. Start the "
                "driver, with the same ROS_DOMAIN_ID."
            )
        return f"Nothing publishes {name}. {_suggest(node, name, candidates, fix)}"
    ours = [end for end in node.get_subscriptions_info_by_topic(name) if _is_of(node, end)]
    if mismatch := _mismatch(name, publishers, ours):
        return f"{mismatch} Change what {publishers[0].node_name} publishes. {fix}"
    return (
        f"{publishers[0].node_name} offers {name}, but nothing arrives. Check that its device "
        "runs, and that the network carries messages of that size."
    )


def why_unheard(node: Node, topic: str, types: Sequence[str], fix: str, retype: str) -> str:
    """For a topic that `node` publishes; empty if someone can hear it.

    `retype` is the fix for a listener of another type.
    """
    name = node.resolve_topic_name(topic)
    listeners = node.get_subscriptions_info_by_topic(name)
    if listeners:
        ours = [end for end in node.get_publishers_info_by_topic(name) if _is_of(node, end)]
        if not (mismatch := _mismatch(name, ours, listeners)):
            return ""
        if listeners[-1].topic_type != ours[0].topic_type:
            return f"{mismatch} {retype}"
        return f"{mismatch} Change what {listeners[-1].node_name} asks for."
    if candidates := _candidates(node, name, types, node.count_subscribers):
        return f"Nobody listens to {name}. {_suggest(node, name, candidates, fix)}"
    return f"Nobody listens to {name}. Start the base's driver, with the same ROS_DOMAIN_ID."


def _mismatch(
    name: str, publishers: Sequence[TopicEndpointInfo], listeners: Sequence[TopicEndpointInfo]
) -> str:
    """Empty if any pair of them match."""
    reason = ""
    for source, sink in ((source, sink) for source in publishers for sink in listeners):
        if source.topic_type != sink.topic_type:
            reason = (
                f"{source.node_name} publishes {_short(source.topic_type)} on {name}, but "
                f"{sink.node_name} listens for {_short(sink.topic_type)}."
            )
            continue
        verdict, detail = qos_check_compatible(source.qos_profile, sink.qos_profile)
        if verdict != QoSCompatibility.ERROR:
            return ""
        errors = [part for part in detail.split(";") if "ERROR: " in part]
        detail = errors[0].partition("ERROR: ")[2].lower()
        reason = f"The QoS of {source.node_name} and {sink.node_name} differ on {name}: {detail}."
    return reason


def _candidates(
    node: Node, name: str, types: Sequence[str], users: Callable[[str], int]
) -> list[str]:
    """Other topics of those types, the most alike first."""
    topics = node.get_topic_names_and_types()
    found = [topic for topic, its in topics if set(its) & set(types) and users(topic)]
    found = [topic for topic in found if not topic.endswith(f"/{IMAGE_LAYER.name}")]  # our own
    found.sort(key=lambda topic: (-SequenceMatcher(None, name, topic).ratio(), topic))
    return found


def _suggest(node: Node, name: str, candidates: Sequence[str], fix: str) -> str:
    relative = name.removeprefix(node.get_namespace().rstrip("/"))
    moved = [topic for topic in candidates if topic.endswith(relative)]
    if moved:
        namespace = moved[0].removesuffix(relative) or "/"
        fix = f"The robot seems to be in another namespace: launch with namespace:={namespace}"
    shown = dict.fromkeys([*moved, *candidates])
    return f"Candidates: {', '.join(list(shown)[:MOST_CANDIDATES])}. {fix}"


def _is_of(node: Node, end: TopicEndpointInfo) -> bool:
    return (end.node_name, end.node_namespace) == (node.get_name(), node.get_namespace())


def _short(type_name: str) -> str:
    return type_name.rpartition("/")[2]
