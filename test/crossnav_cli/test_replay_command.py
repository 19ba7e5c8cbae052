import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import camera_rig as rig
import numpy as np
import pytest
from camera_rig import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO, Camera, calibration, pose, rigid
from PIL import Image
from scipy.spatial import KDTree

from crossnav.bags import cameras
from crossnav.bags.reader import open_bag
from crossnav.errors import CrossNavError
from crossnav.storage.map_file import read_map
from crossnav.storage.surfaces import read_surfaces

CAMERA = Camera()
STAMPS = np.arange(6) * 0.5


def turn(links=lambda base: [("map", "base_link", base)]):
    """Half a turn in the room. TF comes late, and what is sent once comes last of all."""
    messages = []
    for t in STAMPS:
        base = rigid((0.1, 0, 0), yaw=t)
        messages += [(DEPTH, CAMERA.depth(t, base)), ("/tf", rig.tf(t, *links(base)))]
    return [*messages, *calibration(CAMERA)[:2]]


def renamed(messages, rename):
    return [(rename(topic), message) for topic, message in messages]


@pytest.fixture
def replay(crossnav, tmp_path):
    def run(bag, *options, perception="none"):
        if isinstance(bag, list):
            bag = rig.write_bag(tmp_path / f"bag {len(list(tmp_path.iterdir()))}", bag)
        return crossnav(
            "replay", str(bag), "--out", str(run.out), "--perception", perception, *options
        )

    run.out = tmp_path / "home.map"
    return run


def assert_is_the_room(path, frame="map"):
    centres = read_surfaces(path).centres
    assert read_map(path).facts.frame == frame
    assert rig.off_room(centres).max() < 1e-5
    for axis, face in [(0, 2.05), (1, 2.05), (0, -2.05), (2, -0.05)]:
        assert np.isclose(centres[:, axis], face).sum() > 100


@pytest.mark.parametrize(("storage", "suffix"), [("mcap", "mcap"), ("sqlite3", "db3")])
@pytest.mark.parametrize("single_file", [False, True])
def test_a_bag_becomes_a_map(replay, tmp_path, capsys, storage, suffix, single_file):
    bag = rig.write_bag(tmp_path / "bag", turn(), storage)
    assert replay(bag / f"bag.{suffix}" if single_file else bag) == 0
    assert "Mapped 6 depth and 0 colour frames" in capsys.readouterr().out
    assert_is_the_room(replay.out)


def test_a_bag_without_definitions_is_replayed_without_ros(tmp_path):
    file = rig.write_bag(tmp_path / "bag", turn(), "sqlite3") / "bag.db3"
    with closing(sqlite3.connect(file)) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    blocked = "import sys; sys.modules.update(rclpy=None, sensor_msgs=None)"
    script = f"{blocked}; from crossnav_cli.main import main; main()"
    options = ["--out", "home.map", "--perception", "none"]
    subprocess.run(
        [sys.executable, "-c", script, "replay", file, *options], cwd=tmp_path, check=True
    )
    assert_is_the_room(tmp_path / "home.map")


def via_odom(base):
    return [("map", "odom", rigid((1, 0, 0))), ("odom", "base_link", rigid((-1, 0, 0)) @ base)]


@pytest.mark.parametrize(
    ("links", "options", "frame"),
    [
        (via_odom, [], "map"),
        (lambda base: [("r1/odom", "base_link", base)], [], "r1/odom"),
        (lambda base: [("base_link", "odom", np.linalg.inv(base))], [], "odom"),
        (lambda base: [("mocap", "base_link", base)], [], "mocap"),
        (
            lambda base: [("map", "odom", rigid((5, 0, 0))), ("odom", "base_link", base)],
            ["--map-frame", "odom", "--base-frame", "base_link"],
            "odom",
        ),
    ],
)
def test_the_fixed_frame_is_found_or_named(replay, links, options, frame):
    assert replay(turn(links), *options) == 0
    assert_is_the_room(replay.out, frame)


def test_a_camera_needs_no_base(replay, capsys):
    messages = turn(lambda base: [("world", CAMERA.frame, base @ CAMERA.link()[2])])
    assert replay([pair for pair in messages if pair[0] != "/tf_static"]) == 0
    assert "base frame: none" in capsys.readouterr().out
    assert_is_the_room(replay.out, "world")


def test_of_two_robots_one_is_chosen_with_its_own_tf(replay):
    other = turn(lambda base: [("map", "base_link", rigid((0.5, 0.5, 0)) @ base)])
    robots = renamed(turn(), "/r1".__add__), renamed(other, "/r2".__add__)
    both = [pair for pairs in zip(*robots, strict=True) for pair in pairs]
    assert f"one of:\n  --depth /r1{DEPTH}\n  --depth /r2{DEPTH}" in replay(both)
    assert replay(both, "--depth", f"r1{DEPTH}") == 0
    assert_is_the_room(replay.out)


def chosen(folder, streams):
    """`streams` gives the encoding of each topic."""
    messages = []
    for topic, encoding in streams.items():
        head, (depth, colour) = rig.header(0, "optical"), CAMERA.render()
        pixels = {"16UC1": rig.millimetres(depth), "mono8": colour[..., 0], "32FC1": depth}
        if topic.endswith("compressedDepth"):
            message = rig.compressed_depth(head, rig.millimetres(depth), "png")
        elif topic.endswith("compressed"):
            message = rig.compressed(head, encoding, rig.picture(colour, "JPEG"))
        else:
            message = rig.image(head, pixels.get(encoding, colour), encoding)
        messages.append((topic, message))
    with open_bag(rig.write_bag(folder / "bag", messages)) as bag:
        images = cameras.image_topics(bag)
        depth = cameras.choose_depth(bag, images, None)
        return depth.name, cameras.choose_colour(images, depth, None).name


@pytest.mark.parametrize(
    "streams",
    [
        {
            "/camera/camera/depth/image_rect_raw": "16UC1",
            "/camera/camera/color/image_raw": "rgb8",
            "/camera/camera/color/image_raw/compressed": "rgb8; jpeg compressed bgr8",
            "/camera/camera/aligned_depth_to_color/image_raw": "16UC1",
            "/camera/camera/depth/image_rect_raw/compressedDepth": "",
            "/camera/camera/infra1/image_rect_raw": "mono8",
        },
        {
            "/zed/zed_node/depth/depth_registered": "32FC1",
            "/zed/zed_node/rgb/color/rect/image": "bgr8",
            "/zed/zed_node/rgb/color/raw/image": "bgr8",
            "/zed/zed_node/right/color/rect/image": "bgr8",
            "/zed/zed_node/confidence/confidence_map": "32FC1",
        },
        {
            "/camera/depth/image_raw/compressedDepth": "",
            "/camera/color/image_raw/compressed": "jpeg",
            "/camera/depth/image_raw/compressed": "16UC1; jpeg compressed mono8",
            "/camera/ir/image_raw": "16UC1",
            "/webcam/image_raw": "rgb8",
        },
        {
            "/oak/stereo/image_raw": "16UC1",
            "/oak/rgb/image_raw": "bgr8",
            "/oak/left/image": "mono8",
        },
    ],
)
def test_one_cameras_many_topics_need_no_choice(tmp_path, streams):
    assert chosen(tmp_path, streams) == tuple(streams)[:2]


def test_colour_that_belongs_to_no_depth_is_listed(tmp_path):
    with pytest.raises(CrossNavError, match="--colour /front/image\n  --colour /rear/image"):
        chosen(tmp_path, {"/tof/depth": "32FC1", "/front/image": "rgb8", "/rear/image": "rgb8"})


def test_broken_messages_are_counted_and_the_rest_is_mapped(replay, capsys):
    messages = turn()
    messages[4:4] = [(DEPTH, b"\0\1\0\0junk"), (DEPTH, replace(CAMERA.depth(0.6), step=3))]
    assert replay(messages) == 0
    assert "2 dropped (depth: broken)" in capsys.readouterr().out
    assert_is_the_room(replay.out)


def without(*topics):
    return [(topic, message) for topic, message in turn() if topic not in topics]


def with_depth(change):
    return [(topic, change(each) if topic == DEPTH else each) for topic, each in turn()]


def flat(value):
    return with_depth(lambda old: rig.image(old.header, np.full((60, 80), value, "f4"), "32FC1"))


def restamped(shift, frame):
    def change(old):
        seconds = old.header.stamp.sec + old.header.stamp.nanosec / 1e9
        return replace(old, header=rig.header(seconds + shift, frame))

    return with_depth(change)


@pytest.mark.parametrize(
    ("messages", "options", "why"),
    [
        (without(DEPTH), [], "no depth images"),
        (without(DEPTH_INFO), [], "6 dropped (depth: no camera info)"),
        (without("/tf", "/tf_static"), [], "has no TF"),
        (without("/tf"), [], "If it stood still, give --map-frame base_link"),
        (without("/tf_static"), [], "'depth_optical', which the bag's TF lacks"),
        (flat(1500), [], "a typical reading is 1500 m"),
        (flat(np.nan), [], "show no surface"),
        (restamped(1.7e9, CAMERA.frame), [], "different clocks"),
        (restamped(0, "base_link"), [], "likely a body frame"),
        (turn(), ["--map-frame", "earth"], "It links base_link, depth_optical, map"),
        (turn(), ["--depth", "/deep"], f"Its image topics are {DEPTH} (32FC1)"),
        (turn(), ["--perception", "neural"], "give --perception none"),
        (turn(), ["--perception", "truth"], "Choose from: neural, none"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_replay_says_why_and_leaves_the_map(replay, messages, options, why):
    assert replay(turn()) == 0
    good = replay.out.read_bytes()
    assert why in replay(messages, *options)
    assert replay.out.read_bytes() == good


@pytest.mark.parametrize(("storage", "suffix"), [("mcap", "mcap"), ("sqlite3", "db3")])
def test_a_file_that_is_no_whole_bag_is_refused(replay, tmp_path, storage, suffix):
    file = rig.write_bag(tmp_path / "bag", turn(), storage) / f"bag.{suffix}"
    file.write_bytes(file.read_bytes()[:60000])
    assert "Cannot read the bag" in replay(file)
    assert "is not a ROS 2 bag" in replay(tmp_path)
    assert "There is no bag" in replay(tmp_path / "gone")
    assert not replay.out.exists()


class Kinect(Camera):
    centre = (319.5, 239.5)


KINECT = Kinect("rgb_optical", 640, 480, 525.0, rigid((0, 0, 1.4), pitch=0.5))


def test_the_living_rooms_frames_agree_in_one_map(replay, test_data):
    folder = test_data / "rgbd" / "living_room"
    rows = [line.split() for line in (folder / "trajectory.log").read_text().splitlines()]
    poses = np.array([row for row in rows if len(row) == 4], float).reshape(5, 4, 4)
    poses = rigid(roll=np.pi / 2) @ poses  # its world has y up
    messages, points = [(COLOUR_INFO, KINECT.info())], []
    for n, world_from_camera in enumerate(poses):
        depth = np.array(Image.open(folder / f"depth/{n:05}.png"), np.uint16)
        head = rig.header(n / 30, KINECT.frame)
        messages.append(("/tf", rig.tf(n / 30, ("world", KINECT.frame, world_from_camera))))
        messages.append((f"{DEPTH}/compressedDepth", rig.compressed_depth(head, depth, "png")))
        seen = (KINECT.rays() * depth[..., None] / 1000)[depth > 0][::20]
        points.append(seen @ world_from_camera[:3, :3].T + world_from_camera[:3, 3])
    assert replay(messages) == 0
    centres, points = read_surfaces(replay.out).centres, np.vstack(points)
    assert len(centres) > 500
    assert (KDTree(centres).query(points, p=np.inf)[0] < 0.051).mean() > 0.99
    assert (KDTree(points).query(centres)[0] < 0.15).mean() > 0.99


def test_chair_points_at_a_chair_in_a_real_frame(replay, crossnav, capsys, test_data):
    colour = np.array(Image.open(test_data / "rgbd" / "TUM_color.png").convert("RGB"))
    depth = np.array(Image.open(test_data / "rgbd" / "TUM_depth.png"), np.float32) / 5000
    head = rig.header(1, KINECT.frame)
    images = (COLOUR, rig.image(head, colour, "rgb8")), (DEPTH, rig.image(head, depth, "32FC1"))
    assert replay([*calibration(KINECT), pose(1), *images], perception="neural") == 0
    capsys.readouterr()
    assert crossnav("map", "query", str(replay.out), "chair", "--json") == 0
    best = json.loads(capsys.readouterr().out)[0]["position"]
    # Parts of the two chairs, as left, top, right and bottom; model-labelled.
    boxes = [(50, 300, 155, 415), (125, 292, 215, 335), (440, 240, 520, 280), (412, 283, 480, 310)]
    boxes.append((438, 320, 458, 360))
    optical = KINECT.rays() * depth[..., None]
    chairs = np.vstack([optical[t:b, left:r][depth[t:b, left:r] > 0] for left, t, r, b in boxes])
    mount = KINECT.link()[2]
    assert np.linalg.norm(chairs @ mount[:3, :3].T + mount[:3, 3] - best, axis=1).min() < 0.1
