"""The camera and TF messages of a ROS 2 bag."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Reader
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from crossnav.errors import CrossNavError

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
TF_TYPE = "tf2_msgs/msg/TFMessage"


class Bag:
    def __init__(self, path: Path, reader: Reader) -> None:
        self.path, self._reader = path, reader
        self._connections = [each for each in reader.connections if each.msgcount]
        # These four types are the same in every distribution, so a bag need not define them.
        self._types = get_typestore(Stores.ROS2_JAZZY)

    def topics(self, *types: str) -> list[str]:
        """Those of these types that have messages."""
        return sorted({each.topic for each in self._connections if each.msgtype in types})

    def count(self, topic: str) -> int:
        return sum(each.msgcount for each in self._connections if each.topic == topic)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        """Topics and messages as they were recorded. A message that is corrupt comes as None."""
        if not (chosen := [each for each in self._connections if each.topic in topics]):
            return
        with _explained(self.path), closing(self._reader.messages(chosen)) as recorded:
            for connection, _, data in recorded:
                try:
                    message = self._types.deserialize_cdr(data, connection.msgtype)
                except SerdeError:
                    message = None
                yield connection.topic, message


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    if not path.exists():
        raise CrossNavError(f"There is no bag at {path}.")
    if not (path.suffix in (".mcap", ".db3") or (path / "metadata.yaml").is_file()):
        raise CrossNavError(
            f"{path} is not a ROS 2 bag. Give a folder with a metadata.yaml, or one .mcap or .db3 "
            "file. rosbags-convert makes one of a ROS 1 bag."
        )
    with _explained(path):
        reader = Reader(path)
        reader.open()
    with closing(reader):
        yield Bag(path, reader)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged file fails in whichever library meets the damage
        raise CrossNavError(f"Cannot read the bag {path}: {error}") from None
