"""`crossnav map publish`: a saved map's layers for RViz, with no graph running."""

import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import rclpy
from lifelong_crossnav.srv import ShowText
from std_msgs.msg import Header

from crossnav.errors import CrossNavError
from crossnav.storage.map_file import GEOMETRY, naming, read_map
from crossnav.storage.search import search_map
from crossnav.storage.surfaces import Surfaces, voxels_of
from crossnav_ros import layers, topics
from crossnav_ros.floor_layers import publish_floors
from crossnav_ros.text_layer import show_text
from crossnav_ros.visitor import visit


def publish_map(path: Path, text: str, models: str) -> None:
    """Until SIGINT or SIGTERM."""
    saved = read_map(path, [GEOMETRY])
    with naming(path):
        centres, states = voxels_of(saved)
    header = Header(frame_id=saved.facts.frame)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), visit("map", None) as node:
        shown = topics.VOXEL_LAYER, topics.TEXT_LAYER, *topics.FLOOR_LAYERS
        voxels, matches, *floors = (node.create_publisher(t.type, t.name, t.qos) for t in shown)

        def show(request: ShowText.Request, _: object = None) -> ShowText.Response:
            return show_text(
                request.text, partial(search_map, path, models=models), matches, header
            )

        if refusal := show(ShowText.Request(text=text)).refusal:
            raise CrossNavError(refusal)
        voxels.publish(layers.voxel_cloud(centres, states, header))
        publish_floors(floors, Surfaces.of_voxels(centres, states, saved.facts.voxel_size), header)
        node.create_service(topics.SHOW_TEXT.type, topics.SHOW_TEXT.name, show)
        print(
            f"{path} is published in the frame {header.frame_id!r}, until Ctrl-C. "
            "Open the view: ros2 launch lifelong_crossnav rviz.launch.yaml",
            flush=True,
        )
        while True:
            rclpy.spin_once(node, timeout_sec=0.5)
