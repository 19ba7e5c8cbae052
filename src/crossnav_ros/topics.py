"""The graph's names, types and qualities of service, each declared once."""

from dataclasses import dataclass

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from lifelong_crossnav import msg, srv
from lifelong_crossnav.action import FindObjects
from nav_msgs.msg import Path
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

MAP_FRAME = "map"
BASE_FRAME = "base_footprint"  # at the feet

# These are reliable. LATCHED also reaches a node that is discovered after the message was sent.
NEWEST = QoSProfile(depth=1)
STREAM = QoSProfile(depth=2)
LATCHED = QoSProfile(depth=2, durability=DurabilityPolicy.TRANSIENT_LOCAL)
CHANGES = QoSProfile(depth=30, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # each one counts


@dataclass(frozen=True)
class Topic:
    name: str
    type: type
    qos: QoSProfile


@dataclass(frozen=True)
class Service:
    name: str
    type: type


COLOUR = Topic("camera/color/image_raw", Image, STREAM)
DEPTH = Topic("camera/depth/image_raw", Image, STREAM)
CAMERA_INFO = Topic("camera/color/camera_info", CameraInfo, STREAM)
TRUE_LABELS = Topic("camera/true_labels", msg.TrueLabels, STREAM)
TF = Topic("/tf", TFMessage, QoSProfile(depth=100))
TF_STATIC = Topic(
    "/tf_static", TFMessage, QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
)
CLOCK = Topic("/clock", Clock, STREAM)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, QoSProfile(depth=50))

FRAME = Topic("frame", msg.Frame, LATCHED)
POSE = Topic("frame_pose", msg.FramePose, LATCHED)
MAP_UPDATE = Topic("map_update", msg.MapUpdate, CHANGES)
STAIR_CUE = Topic("stair_cue", msg.StairCue, LATCHED)
STAIR_REPORT = Topic("stair_report", msg.StairReport, CHANGES)
MEMORY_REPORT = Topic("memory_report", msg.MemoryReport, CHANGES)
DECISION = Topic("decision", msg.Decision, LATCHED)
COMMAND = Topic("command", msg.Command, LATCHED)
SEARCH = Topic(
    "search", msg.Search, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
)

# Only on a robot.
CMD_VEL = "cmd_vel"  # its type is a setting
DEPTH_FRAME = Topic("depth_frame", msg.Frame, NEWEST)
DRIVE = Topic("drive", msg.Drive, NEWEST)
GUARD_STATE = Topic("guard_state", msg.GuardState, NEWEST)
HEARTBEAT = Topic(
    "heartbeat", msg.Heartbeat, QoSProfile(depth=12, reliability=ReliabilityPolicy.BEST_EFFORT)
)

LAYER = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
VOXEL_LAYER = Topic("layers/voxels", PointCloud2, LAYER)
SIMILARITY_LAYER = Topic("layers/similarity", PointCloud2, LAYER)
CANDIDATE_LAYER = Topic("layers/candidates", MarkerArray, LAYER)
PATH_LAYER = Topic("layers/path", Path, LAYER)
IMAGE_LAYER = Topic("layers/image", Image, STREAM)
MODE_LAYER = Topic("layers/mode", Marker, LAYER)
TEXT_LAYER = Topic("layers/text", PointCloud2, LAYER)
FLOOR_LAYERS = [Topic(f"layers/floor_{number}", PointCloud2, LAYER) for number in range(1, 7)]
CLICKED_POINT = Topic("clicked_point", PointStamped, NEWEST)

FIND_OBJECTS = "find_objects"
SEARCH_FEEDBACK = Topic(
    f"{FIND_OBJECTS}/_action/feedback",
    FindObjects.Impl.FeedbackMessage,
    QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL),
)

GET_CELLS = Service("voxel_mapping/get_cells", srv.GetCells)
SET_GOAL = Service("semantic_memory/set_goal", srv.SetGoal)
QUERY_MEMORY = Service("semantic_memory/query", srv.QueryMemory)
GET_TRAVEL_COSTS = Service("planner/get_travel_costs", srv.GetTravelCosts)
GET_PATH = Service("planner/get_path", srv.GetPath)
SAVE_MAP = Service("save_map", srv.SaveMap)
LOAD_MAP = Service("load_map", srv.LoadMap)
SHOW_TEXT = Service("show_text", srv.ShowText)
STOP = Service("motion_guard/stop", Trigger)
STAIR_MODE = Service("stair_mode", SetBool)  # the base offers it

# The policy is first: once it is reset, it asks nothing more of the others.
STAGE_NODES = (
    "navigation_policy",
    "rgbd_ingest",
    "voxel_mapping",
    "semantic_memory",
    "stair_perception",
    "planner",
)
# The nodes that hold a part of the map, and its name in the file. Mapping loads first, since the
# last two then ask it for the cells.
MAP_PARTS = {
    "voxel_mapping": "geometry",
    "semantic_memory": "features",
    "stair_perception": "stairs",
    "planner": "routes",
}


def reset_service(node: str) -> Service:
    return Service(f"{node}/reset", srv.Reset)


def save_layers_service(node: str) -> Service:
    return Service(f"{node}/save_layers", srv.SaveLayers)


def load_layers_service(node: str) -> Service:
    return Service(f"{node}/load_layers", srv.LoadLayers)
