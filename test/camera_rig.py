"""A camera driver for tests: exact pictures of boxes, as the messages that rosbags defines."""

import io
import struct
from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

STORE = get_typestore(Stores.ROS2_HUMBLE)
DEPTH, COLOUR = "/camera/depth/image_raw", "/camera/color/image_raw"
DEPTH_INFO, COLOUR_INFO = "/camera/depth/camera_info", "/camera/color/camera_info"
OPTICAL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
# Faces lie in the middle of voxels. The walls are at x and y of +-2.05, and the floor at z = -0.05.
ROOM = [
    ((-9, -9, -1), (9, 9, -0.05)),
    ((2.05, -9, -1), (3, 9, 9)),
    ((-3, -9, -1), (-2.05, 9, 9)),
    ((-9, 2.05, -1), (9, 3, 9)),
    ((-9, -3, -1), (9, -2.05, 9)),
]
CUBE = ((0.75, 0.15, 0.55), (0.85, 0.25, 0.65))
PALETTE = np.array([[90, 90, 90], *[[40, 160, 220]] * 4, [250, 20, 10], [0, 0, 0]], np.uint8)


def make(kind, **fields):
    return STORE.types[kind.replace("/", "/msg/")](**fields)


def header(seconds, frame):
    sec, nanosec = divmod(round(seconds * 1e6) * 1000, 10**9)
    stamp = make("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
    return make("std_msgs/Header", stamp=stamp, frame_id=frame)


def rigid(position=(0, 0, 0), yaw=0.0, pitch=0.0, roll=0.0):
    """Radians. A positive pitch looks down."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("ZYX", [yaw, pitch, roll]).as_matrix()
    matrix[:3, 3] = position
    return matrix


def tf(seconds, *links):
    """Each link is a parent, a child and a matrix."""
    transforms = []
    for parent, child, matrix in links:
        quaternion = Rotation.from_matrix(matrix[:3, :3]).as_quat()
        transform = make(
            "geometry_msgs/Transform",
            translation=make("geometry_msgs/Vector3", **dict(zip("xyz", matrix[:3, 3]))),  # noqa: B905
            rotation=make("geometry_msgs/Quaternion", **dict(zip("xyzw", quaternion))),  # noqa: B905
        )
        stamped = {"header": header(seconds, parent), "child_frame_id": child}
        transforms.append(make("geometry_msgs/TransformStamped", **stamped, transform=transform))
    return make("tf2_msgs/TFMessage", transforms=transforms)


def image(head, pixels, encoding, padding=0, big_endian=False):
    typed = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = typed.reshape(len(typed), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    return make(
        "sensor_msgs/Image",
        header=head,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def compressed(head, format, data):
    return make(
        "sensor_msgs/CompressedImage", header=head, format=format, data=np.frombuffer(data, "u1")
    )


def picture(pixels, format="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, quality=95)
    return file.getvalue()


def rvl(codes):
    nibbles, previous, flat, start = [], 0, codes.ravel().astype(np.int16).tolist(), 0

    def put(number):
        while number > 7:
            nibbles.append(number & 7 | 8)
            number >>= 3
        nibbles.append(number)

    while start < len(flat):
        first = next((n for n in range(start, len(flat)) if flat[n]), len(flat))
        end = next((n for n in range(first, len(flat)) if not flat[n]), len(flat))
        put(first - start)
        put(end - first)
        for code in flat[first:end]:
            put(2 * (code - previous) if code >= previous else 2 * (previous - code) - 1)
            previous = code
        start = end
    digits = "".join(f"{nibble:x}" for nibble in nibbles) + "0" * (-len(nibbles) % 8)
    words = [int(digits[n : n + 8], 16) for n in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", codes.shape[1], codes.shape[0], *words)


def compressed_depth(head, depth, payload):
    """Millimetres go as they are, and metres as inverse depth out to 10 m."""
    a, b, encoding, codes = 0.0, 0.0, "16UC1", depth
    if depth.dtype != np.uint16:
        a, b, encoding = 10100.0, 1 - 1010.0, "32FC1"
        codes = np.where(depth > 0, a / np.maximum(depth, 1e-3) + b, 0).astype(np.uint16)
    data = struct.pack("<iff", 0, a, b) + (rvl(codes) if payload == "rvl" else picture(codes))
    return compressed(head, f"{encoding}; compressedDepth {payload}".strip(), data)


def millimetres(depth):
    return np.rint(depth * 1000).astype(np.uint16)


@dataclass
class Camera:
    frame: str = "depth_optical"
    width: int = 80
    height: int = 60
    focal: float = 60.0
    mount: np.ndarray = field(default_factory=lambda: rigid((0, 0, 0.6), pitch=0.2))
    model: str = "plumb_bob"
    d: tuple = (0.0,) * 5

    @property
    def centre(self):
        return self.width / 2 + 1.3, self.height / 2 - 1.8

    def link(self, base="base_link"):
        return base, self.frame, self.mount @ OPTICAL

    def info(self, seconds=0.0):
        k = np.array([[self.focal, 0, self.centre[0]], [0, self.focal, self.centre[1]], [0, 0, 1]])
        window = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0)
        return make(
            "sensor_msgs/CameraInfo",
            header=header(seconds, self.frame),
            height=self.height,
            width=self.width,
            distortion_model=self.model,
            d=np.array(self.d, float),
            k=k.ravel(),
            r=np.eye(3).ravel(),
            p=np.column_stack([k, np.zeros(3)]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=make("sensor_msgs/RegionOfInterest", **window, do_rectify=False),
        )

    def rays(self):
        """The lens models of OpenCV, inverted by iteration."""
        rows, columns = np.indices((self.height, self.width))
        u, v = (columns - self.centre[0]) / self.focal, (rows - self.centre[1]) / self.focal
        x, y = u, v
        if self.model == "equidistant":
            angle = bent = np.hypot(u, v)
            for _ in range(30):
                angle = bent / (1 + sum(k * angle ** (2 * n + 2) for n, k in enumerate(self.d)))
            x, y = u * np.tan(angle) / bent, v * np.tan(angle) / bent
        elif any(self.d):
            k1, k2, p1, p2, k3, k4, k5, k6 = (*self.d, 0, 0, 0)[:8]
            for _ in range(40):
                s = x * x + y * y
                gain = (1 + s * (k1 + s * (k2 + s * k3))) / (1 + s * (k4 + s * (k5 + s * k6)))
                x, y = (
                    (u - 2 * p1 * x * y - p2 * (s + 2 * x * x)) / gain,
                    (v - 2 * p2 * x * y - p1 * (s + 2 * y * y)) / gain,
                )
        return np.dstack([x, y, np.ones_like(x)])

    def render(self, base=None, boxes=(*ROOM, CUBE)):
        """Depth in metres, 0 for nothing, and RGB. The cube is red."""
        pose = (np.eye(4) if base is None else base) @ self.mount @ OPTICAL
        inverse = 1 / (self.rays() @ pose[:3, :3].T + 1e-12)
        depth, seen = np.full(inverse.shape[:2], np.inf), np.full(inverse.shape[:2], -1)
        for index, box in enumerate(boxes):
            low, high = ((np.array(corner) - pose[:3, 3]) * inverse for corner in box)
            enter, leave = np.minimum(low, high).max(axis=2), np.maximum(low, high).min(axis=2)
            hit = (enter > 0) & (enter <= leave) & (enter < depth)
            depth[hit], seen[hit] = enter[hit], index
        return np.where(seen < 0, 0, depth).astype(np.float32), PALETTE[seen]

    def depth(self, seconds, base=None):
        return image(header(seconds, self.frame), self.render(base)[0], "32FC1")

    def colour(self, seconds, base=None):
        return image(header(seconds, self.frame), self.render(base)[1], "rgb8")


def calibration(depth, colour=None):
    """The topics and messages that a driver sends once."""
    links = {camera.frame: camera.link() for camera in (depth, colour or depth)}
    infos = [(DEPTH_INFO, depth.info()), (COLOUR_INFO, (colour or depth).info())]
    return [("/tf_static", tf(0, *links.values())), *infos]


def pose(seconds, base=None):
    return "/tf", tf(seconds, ("map", "base_link", np.eye(4) if base is None else base))


def off_room(points):
    """How far each point is from the room's floor and walls, and from the cube."""
    boxes = np.array([*ROOM, CUBE], float)
    outside = np.maximum(boxes[:, 0] - points[:, None], points[:, None] - boxes[:, 1])
    return np.abs(outside.max(axis=2)).min(axis=1)


def surface_points(frame, mask=True):
    return frame.points(*np.nonzero((frame.depth > 0) & mask))


def red_points(frame):
    return surface_points(frame, frame.colour[..., 0] > 200)


def on_cube(points, margin):
    return ((points > np.array(CUBE[0]) - margin) & (points < np.array(CUBE[1]) + margin)).all(1)


def serialised(message):
    return bytes(STORE.serialize_cdr(message, message.__msgtype__))


def write_bag(path, messages, storage="mcap"):
    """Topics and messages, in the order of their arrival. Bytes go in as they are."""
    with Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        connections = {}
        for arrival, (topic, message) in enumerate(messages):
            if topic not in connections:
                kind = message.__msgtype__
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            data = message if isinstance(message, bytes) else serialised(message)
            writer.write(connections[topic], 10**9 + arrival * 1000, data)
    return path
