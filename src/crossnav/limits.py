"""The limits on what comes from outside. Each is above anything real: see docs/limits.md."""

MAX_GOAL_LENGTH = 200  # characters

MIN_IMAGE_SIDE, MAX_IMAGE_SIDE = 8, 8192
MAX_PIXELS = 4096 * 4096

MAX_DISTANCE = 10_000  # m from the frame's origin along any axis; float32 still gives millimetres
MAX_POSE_DISTANCE = MAX_DISTANCE - 100  # so that whatever is seen from a pose can be saved
MAX_BLOCKS = 250_000  # of 8x8x8 voxels in a map file; a house has about 2,000
MAX_MAP_BYTES = 2 * 10**9
MAX_HEADER_BYTES = 2**16  # of a map file

MAX_YAML_BYTES = 100_000
MAX_YAML_VALUES = 100_000  # with every alias written out
MAX_JSON_BYTES = 250_000_000  # unpacked
MAX_PACKING = 200  # times that gzip may have shrunk a file of over ALWAYS_UNPACKED bytes
ALWAYS_UNPACKED = 50_000_000
