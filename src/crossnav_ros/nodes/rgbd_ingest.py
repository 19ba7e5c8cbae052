"""Makes posed frames of a camera driver's topics and TF."""

from std_msgs.msg import Header

from crossnav.sensing.stamps import SECOND
from crossnav_ros import topics
from crossnav_ros.conversions.basics import stamp_to_ros
from crossnav_ros.conversions.sensing import frame_to_ros, pose_to_ros
from crossnav_ros.lockstep_camera import LockstepCamera
from crossnav_ros.robot_camera import RobotCamera
from crossnav_ros.stage_node import StageNode
from crossnav_ros.transforms import TfFollower


class RgbdIngestNode(StageNode):
    def __init__(self) -> None:
        super().__init__("rgbd_ingest")
        self.frames, self.poses = self.publisher(topics.FRAME), self.publisher(topics.POSE)
        self.camera: LockstepCamera | RobotCamera
        tree = TfFollower(self, self.settings).tree
        if self.settings.robot.continuous:
            self.camera = RobotCamera(self, self.settings, tree)
            self.depth_frames = self.publisher(topics.DEPTH_FRAME)
        else:
            self.camera = LockstepCamera(self, tree)

    def reset(self) -> None:
        if isinstance(self.camera, LockstepCamera):
            self.camera.reset()

    def advance(self) -> bool:
        if (capture := self.camera.take()) is None:
            return False
        frame, on_robot = capture.frame, self.settings.robot.continuous
        header = Header(stamp=stamp_to_ros(capture.stamp), frame_id=self.settings.robot.map_frame)
        depth_alone = not frame.colour.size
        (self.depth_frames if depth_alone else self.frames).publish(frame_to_ros(frame, header))
        if depth_alone or not on_robot:
            self.poses.publish(pose_to_ros(frame.pose, frame.id, header))
        if depth_alone:
            self.diagnostics.took((self.get_clock().now().nanoseconds - capture.stamp) / SECOND)
        return True


def main() -> int:
    return RgbdIngestNode.main()
