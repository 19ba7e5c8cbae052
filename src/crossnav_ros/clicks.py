"""Makes a `find_objects` request of each point that is clicked in RViz."""

from typing import Any

from geometry_msgs.msg import PointStamped
from lifelong_crossnav.action import FindObjects
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup

from crossnav_ros import topics
from crossnav_ros.stage_node import StageNode


class Clicks:
    def __init__(self, node: StageNode) -> None:
        self._frame, self._log = node.settings.robot.map_frame.lstrip("/"), node.get_logger()
        group, topic = ReentrantCallbackGroup(), topics.CLICKED_POINT
        self._client = ActionClient(node, FindObjects, topics.FIND_OBJECTS, callback_group=group)
        go: Any = self._go  # rclpy takes a coroutine too, though its types do not say so
        node.create_subscription(topic.type, topic.name, go, topic.qos, callback_group=group)

    async def _go(self, click: PointStamped) -> None:
        if (frame := click.header.frame_id.lstrip("/")) != self._frame:
            self._log.warning(
                f"Ignored a point in {frame!r}. Set RViz's fixed frame to {self._frame!r}."
            )
            return
        handle = await self._client.send_goal_async(FindObjects.Goal(place=[click.point]))
        result = (await handle.get_result_async()).result
        self._log.info(result.reason or "Reached the clicked point.")
