"""The ROS 2 side of CrossNav: one thin node per stage, message conversions and a launcher."""

import os
import sys

# The ROS wheels have no set-up script to source, and ROS finds its packages through this.
_prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
os.environ["AMENT_PREFIX_PATH"] = os.pathsep.join(dict.fromkeys(filter(None, _prefixes)))
