"""The messages that RViz shows."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped, Vector3
from nav_msgs.msg import Path
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from crossnav.arrays import Floats, Ints
from crossnav.messages import Candidate, Kind, Mode
from crossnav.storage.colours import similarity_colours, state_colours
from crossnav_ros.conversions.basics import array_to_ros, point_to_ros

KIND_COLOURS = {
    Kind.TRAVERSABLE_FRONTIER: (0.2, 0.5, 1.0),
    Kind.DESCEND_FRONTIER: (0.6, 0.3, 0.9),
    Kind.ASCENT_FRONTIER: (0.1, 0.9, 0.9),
    Kind.STAIR_FRONTIER: (1.0, 0.5, 0.0),
    Kind.HISTORY_POI: (1.0, 0.9, 0.1),
    Kind.LIVE_POI: (1.0, 0.1, 0.6),
}


def voxel_cloud(centres: Floats, states: Ints, header: Header) -> PointCloud2:
    return cloud(centres, state_colours(states), header)


def similarity_cloud(centres: Floats, probability: Floats, header: Header) -> PointCloud2:
    return cloud(centres, similarity_colours(probability), header)


def candidate_markers(candidates: Sequence[Candidate], header: Header) -> MarkerArray:
    """One marker for each kind, in a namespace of its own so that RViz can hide it."""
    markers = []
    for kind, (red, green, blue) in KIND_COLOURS.items():
        points = [point_to_ros(c.position) for c in candidates if c.kind == kind]
        marker = Marker(
            header=header,
            ns=kind.name.lower(),
            type=Marker.SPHERE_LIST,
            action=Marker.ADD if points else Marker.DELETE,
            scale=Vector3(x=0.3, y=0.3, z=0.3),
            color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
            points=points,
        )
        markers.append(marker)
    return MarkerArray(markers=markers)


def mode_marker(mode: Mode, camera: Floats, header: Header) -> Marker:
    """The mode's name, floating over the robot."""
    return Marker(
        header=header,
        ns="mode",
        type=Marker.TEXT_VIEW_FACING,
        pose=Pose(position=point_to_ros(camera + np.array([0.0, 0.0, 0.8]))),
        scale=Vector3(z=0.3),
        color=ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0),
        text=mode.name,
    )


def path_line(path: Floats, header: Header) -> Path:
    poses = [PoseStamped(header=header, pose=Pose(position=point_to_ros(p))) for p in path]
    return Path(header=header, poses=poses)


def cloud(points: Floats, colours: Ints, header: Header) -> PointCloud2:
    rows = np.zeros((len(points), 4), "<f4")
    rows[:, :3] = points
    raw = rows.view(np.uint8)
    raw[:, 12:15] = colours[:, ::-1]  # 0x00RRGGBB in the bytes of a float, as PCL packs it
    fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(("x", "y", "z", "rgb"))
    ]
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=fields,
        point_step=16,
        row_step=16 * len(points),
        data=array_to_ros(raw, np.uint8),
        is_dense=True,
    )
