"""What a camera driver publishes, and the frames and poses that ingestion makes of it."""

import numpy as np
from geometry_msgs.msg import Quaternion, Transform
from lifelong_crossnav import msg
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from crossnav.arrays import Floats
from crossnav.sensing.frame import Frame, Intrinsics, Pose, TrueLabels
from crossnav_ros.conversions.basics import (
    image_from_ros,
    image_to_ros,
    point_from_ros,
    point_to_ros,
    vector_to_ros,
)


def transform_to_ros(matrix: Floats) -> Transform:
    x, y, z, w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
    return Transform(
        translation=vector_to_ros(matrix[:3, 3]), rotation=Quaternion(x=x, y=y, z=z, w=w)
    )


def intrinsics_to_ros(k: Intrinsics, header: Header) -> CameraInfo:
    matrix = np.array([[k.fx, 0.0, k.cx], [0.0, k.fy, k.cy], [0.0, 0.0, 1.0]])
    return CameraInfo(
        header=header,
        width=k.width,
        height=k.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([matrix, np.zeros(3)]).ravel(),
    )


def intrinsics_from_ros(info: CameraInfo) -> Intrinsics:
    fx, fy, cx, cy = info.k[[0, 4, 2, 5]].tolist()
    return Intrinsics(info.width, info.height, fx, fy, cx, cy)


def labels_to_ros(labels: TrueLabels, header: Header) -> msg.TrueLabels:
    instances = image_to_ros(labels.instances, "16UC1", header)
    return msg.TrueLabels(header=header, instances=instances, categories=list(labels.categories))


def labels_from_ros(labels: msg.TrueLabels) -> TrueLabels:
    return TrueLabels(image_from_ros(labels.instances), tuple(labels.categories))


def frame_to_ros(frame: Frame, header: Header) -> msg.Frame:
    k = frame.intrinsics
    return msg.Frame(
        header=header,
        frame_id=frame.id,
        colour=image_to_ros(frame.colour, "rgb8", header),
        depth=image_to_ros(frame.depth, "32FC1", header),
        intrinsics=np.array([k.fx, k.fy, k.cx, k.cy], np.float64),
        map_from_camera=frame.map_from_camera.astype(np.float64).ravel(),
        map_from_base=frame.map_from_base.astype(np.float64).ravel(),
        labels=[] if frame.labels is None else [labels_to_ros(frame.labels, header)],
    )


def frame_from_ros(frame: msg.Frame) -> Frame:
    return Frame(
        id=frame.frame_id,
        colour=image_from_ros(frame.colour),
        depth=image_from_ros(frame.depth),
        intrinsics=Intrinsics(frame.depth.width, frame.depth.height, *frame.intrinsics.tolist()),
        map_from_camera=frame.map_from_camera.reshape(4, 4),
        map_from_base=frame.map_from_base.reshape(4, 4),
        labels=labels_from_ros(frame.labels[0]) if frame.labels else None,
    )


def pose_to_ros(pose: Pose, frame_id: int, header: Header) -> msg.FramePose:
    return msg.FramePose(
        header=header,
        frame_id=frame_id,
        feet=point_to_ros(pose.feet),
        camera=point_to_ros(pose.camera),
        yaw=float(pose.yaw),
        tilt=float(pose.tilt),
        half_view=float(pose.half_view),
    )


def pose_from_ros(pose: msg.FramePose) -> Pose:
    feet, camera = point_from_ros(pose.feet), point_from_ros(pose.camera)
    return Pose(feet, camera, pose.yaw, pose.tilt, pose.half_view)
