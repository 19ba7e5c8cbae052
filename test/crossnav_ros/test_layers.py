import struct

import numpy as np
import pytest
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from crossnav.messages import Candidate, Kind, VoxelState
from crossnav_ros import layers

CENTRES = np.array([[1.0, 2.0, 3.0], [-0.5, 0.25, 0.0]])
STATES = np.array([VoxelState.STAIR, VoxelState.TRAVERSABLE_FAKE], np.uint8)


def test_a_cloud_packs_its_colours_as_rviz_reads_them():
    cloud = layers.voxel_cloud(CENTRES, STATES, Header())
    assert {f.name: f.offset for f in cloud.fields} == {"x": 0, "y": 4, "z": 8, "rgb": 12}
    rows = list(struct.iter_unpack("<fffI", cloud.data))
    assert rows == [(1.0, 2.0, 3.0, 0xF5AA28), (-0.5, 0.25, 0.0, 0xD74646)]
    assert (cloud.width, cloud.point_step, cloud.row_step) == (2, 16, 32)


def test_similarity_runs_from_blue_to_yellow_and_may_be_empty():
    cloud = layers.similarity_cloud(CENTRES, np.array([0.0, 1.0]), Header())
    assert [row[3] for row in struct.iter_unpack("<fffI", cloud.data)] == [0x281E6E, 0xFFEB28]
    assert layers.similarity_cloud(CENTRES[:0], np.zeros(0), Header()).width == 0


def test_sensor_msgs_py_reads_a_cloud():
    reader = pytest.importorskip("sensor_msgs_py.point_cloud2", reason="only a full ROS has it")
    points = reader.read_points(layers.voxel_cloud(CENTRES, STATES, Header()), ["x", "y", "z"])
    assert [list(point) for point in points] == CENTRES.tolist()


def test_a_kind_that_is_gone_is_deleted():
    poi = Candidate(Kind.LIVE_POI, CENTRES[0], CENTRES[1], 1.0)
    markers = {one.ns: one for one in layers.candidate_markers([poi], Header()).markers}
    assert len(markers) == len(Kind)
    live = markers.pop("live_poi")
    assert (live.action, [point.z for point in live.points]) == (Marker.ADD, [3.0])
    assert {marker.action for marker in markers.values()} == {Marker.DELETE}
