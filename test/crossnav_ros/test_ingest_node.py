"""The real rgbd_ingest node on a robot, under a namespace, against a driver's faults."""

import itertools
import subprocess
import sys
import time
from dataclasses import replace

import camera_rig as rig
import numpy as np
import pytest
from camera_rig import COLOUR, COLOUR_INFO, DEPTH, DEPTH_INFO, Camera, calibration, pose, rigid
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from crossnav_ros import topics
from crossnav_ros.conversions.basics import stamp_from_ros
from crossnav_ros.conversions.sensing import frame_from_ros

CAMERA = Camera(width=48, height=36, focal=36)
EYE = replace(CAMERA, frame="colour_optical", focal=44, mount=CAMERA.mount @ rigid((0, 0.015, 0)))
RELIABLE, BEST_EFFORT = QoSProfile(depth=100), qos_profile_sensor_data
MAIN = "import sys; from crossnav_ros.nodes.rgbd_ingest import main; sys.exit(main())"
EPOCHS = itertools.count(100, 20)  # each test has a stretch of time to itself
ON_THE_WALL = 0.003  # m; smoothing leaves half of that, and a pose 10 ms off in a turn 20 mm


class Driver:
    def __init__(self, ros, process):
        self.ros, self.process, self.publishers = ros, process, {}
        self.depth, self.colour, self.poses = (
            ros.listen(replace(topic, name=f"/r1/{topic.name}"))
            for topic in (topics.DEPTH_FRAME, topics.FRAME, topics.POSE)
        )
        self.statuses = ros.listen(topics.DIAGNOSTICS)

    def until(self, condition):
        self.ros.until(lambda: self.process.poll() is not None or condition())
        assert self.process.poll() is None

    def offer(self, topic, kind, qos, suffix=""):
        if topic in self.publishers:
            self.ros.node.destroy_publisher(self.publishers[topic])
        self.publishers[topic] = self.ros.node.create_publisher(kind, f"/r1{topic}{suffix}", qos)

    def send(self, *messages):
        for topic, message in messages:
            self.publishers[topic].publish(rig.serialised(message))

    def await_problem(self, *words, meanwhile=lambda: None):
        def said():
            meanwhile()
            values = self.statuses[-1].status[0].values if self.statuses else []
            return any(all(word in pair.value for word in words) for pair in values)

        self.until(said)

    def deliver(self, heard, seconds, *messages):
        """Repeats what best effort may lose, until the frame of that stamp has come."""

        def found():
            stamps = {stamp_from_ros(frame.header.stamp): frame for frame in heard}
            return stamps.get(round(seconds * 1e6) * 1000)

        def sent_and_found():
            return found() or self.send(*messages)

        self.until(sent_and_found)
        return frame_from_ros(found())


def colour_at(seconds, base=None):
    jpeg = rig.picture(EYE.render(base)[1], "JPEG")
    return COLOUR, rig.compressed(
        rig.header(seconds, EYE.frame), "rgb8; jpeg compressed bgr8", jpeg
    )


@pytest.fixture(scope="module")
def silent_driver(ros):
    parameters = ["robot:=generic", "camera.colour_topic:=camera/color/image_raw/compressed"]
    arguments = ["-r", "__ns:=/r1", *(word for each in parameters for word in ("-p", each))]
    command = [sys.executable, "-c", MAIN, "--ros-args", "--disable-external-lib-logs", *arguments]
    with subprocess.Popen(command, cwd=ros.folder) as process:
        yield Driver(ros, process)
        process.terminate()


def test_a_silent_topic_is_named_with_candidates(ros, silent_driver):
    other = ros.node.create_publisher(Image, "/r1/oak/stereo/image_raw", 1)
    silent_driver.await_problem(f"Nothing publishes /r1{DEPTH}", "/r1/oak/stereo/image_raw")
    ros.node.destroy_publisher(other)


@pytest.fixture(scope="module")
def driver(silent_driver):
    """Its camera infos were sent once, and latched."""
    driver = silent_driver
    driver.offer("/tf", topics.TF.type, RELIABLE)
    driver.offer("/tf_static", topics.TF.type, topics.TF_STATIC.qos)
    for topic in (DEPTH_INFO, COLOUR_INFO):
        driver.offer(topic, CameraInfo, topics.LATCHED)
    driver.offer(DEPTH, Image, RELIABLE)
    driver.offer(COLOUR, CompressedImage, BEST_EFFORT, "/compressed")
    driver.send(*calibration(CAMERA, EYE))
    return driver


@pytest.fixture
def start(driver):
    """A time from which frames are known to flow."""
    seconds, stamps = next(EPOCHS), itertools.count()

    def flows():
        now = seconds - 5 + next(stamps) / 2000
        driver.send(pose(now), (DEPTH, CAMERA.depth(now)))
        return driver.depth and driver.depth[-1].header.stamp.sec >= seconds - 5

    driver.depth.clear()
    driver.until(flows)
    return seconds


def off_room(frame):
    """For all but the pixels at creases, which ingestion rounds off."""
    return np.percentile(rig.off_room(rig.surface_points(frame)), 90)


def test_late_tf_in_a_turn_is_waited_for(driver, start):
    driver.deliver(driver.depth, start, pose(start), (DEPTH, CAMERA.depth(start)))
    for t in np.arange(1, 11) / 10:
        driver.send((DEPTH, CAMERA.depth(start + t, rigid(yaw=t))))  # TF is 80 ms behind it
        time.sleep(0.08)
        frame = driver.deliver(driver.depth, start + t, pose(start + t + 0.02, rigid(yaw=t + 0.02)))
        assert frame.colour.size == 0
        assert off_room(frame) < ON_THE_WALL
    driver.until(lambda: driver.poses and driver.poses[-1].frame_id == frame.id)
    assert driver.poses[-1].yaw == pytest.approx(1.0)


@pytest.mark.parametrize("qos", [BEST_EFFORT, RELIABLE])
def test_either_qos_is_matched(driver, start, qos):
    driver.offer(DEPTH, Image, qos)
    frame = driver.deliver(driver.depth, start, pose(start), (DEPTH, CAMERA.depth(start)))
    assert off_room(frame) < ON_THE_WALL


def test_a_gap_between_clocks_is_reported_and_nothing_is_posed(driver, start):
    stamps = itertools.count(1.7e9)

    def image():
        driver.send((DEPTH, CAMERA.depth(next(stamps))))

    driver.await_problem("stamped 1700000", "a gap of 16999", "use_sim_time", meanwhile=image)
    assert max(frame.header.stamp.sec for frame in driver.depth) < start


def test_mapping_resumes_after_time_jumps_back(driver, start):
    frames = []
    for t, base in [(0, rigid()), (3, rigid()), (1, rigid((0.4, 0, 0), yaw=2))]:
        messages = (DEPTH, CAMERA.depth(start + t, base)), pose(start + t, base)
        frames.append(driver.deliver(driver.depth, start + t, *messages))
    assert off_room(frames[2]) < ON_THE_WALL
    assert frames[0].id < frames[1].id < frames[2].id


def test_depth_does_not_wait_for_colour_that_is_late_and_mostly_lost(driver, start):
    for t in np.array([0, 1, 5, 6, 10, 13]) / 30:
        base = rigid(yaw=t / 2)
        messages = pose(start + t, base), (DEPTH, CAMERA.depth(start + t, base))
        newest = driver.deliver(driver.depth, start + t, *messages)
    frame = driver.deliver(driver.colour, start + 0.1, colour_at(start + 0.1, rigid(yaw=0.05)))
    assert (frame.id, frame.intrinsics.fx) == (newest.id, 44)
    assert frame.pose.yaw == pytest.approx(0.05, abs=1e-5)
    cube = rig.surface_points(frame, frame.colour[..., 0] > 150)
    assert len(cube) > 15
    assert rig.on_cube(np.median(cube, axis=0, keepdims=True), 0.005).all()


def test_a_broken_image_is_counted_and_the_node_goes_on(driver, start):
    stamps = itertools.count(start, 0.001)

    def broken():
        now = next(stamps)
        driver.send(pose(now), (DEPTH, replace(CAMERA.depth(now), encoding="z16")))

    driver.await_problem(f"/r1{DEPTH}: The encoding 'z16' is not depth", meanwhile=broken)
    assert "dropped depth: encoding" in [pair.key for pair in driver.statuses[-1].status[0].values]
    driver.deliver(driver.depth, start + 10, pose(start + 10), (DEPTH, CAMERA.depth(start + 10)))
