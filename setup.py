"""The pip route: runs the CMakeLists.txt that colcon runs, and ships the result as wheel data."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()


class BinaryDistribution(Distribution):
    def has_ext_modules(self):
        return True

    def has_data_files(self):
        return True  # they are only known after the build

    has_data = has_data_files  # the name that editable installs ask for


class BuildInterfaces(build_ext):
    def run(self):
        import ament_package  # lives in <ROS prefix>/lib/pythonX.Y/site-packages

        ros = str(Path(ament_package.__file__).parents[4])
        environment = {**os.environ, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
        self.scratch = tempfile.TemporaryDirectory()  # kept until the wheel is written
        prefix = Path(self.scratch.name, "install")
        options = [
            "-GNinja",
            "-Wno-dev",
            "-DPIP_BUILD=ON",
            "-DBUILD_TESTING=OFF",
            f"-DCMAKE_INSTALL_PREFIX={prefix}",
            f"-DPython3_EXECUTABLE={sys.executable}",
            f"-DCMAKE_PROJECT_INCLUDE={ROOT}/cmake/ros_wheels.cmake",
        ]
        for name, source in (("package", ROOT), ("tf2_msgs", ROOT / "cmake" / "tf2_msgs")):
            build = Path(self.scratch.name, name)
            subprocess.check_call(["cmake", "-S", source, "-B", build, *options], env=environment)
            subprocess.check_call(["cmake", "--build", build, "-t", "install"], env=environment)
        self.distribution.data_files = [
            (str(file.parent.relative_to(prefix)), [os.path.relpath(file, ROOT)])
            for file in prefix.rglob("*")
            if file.is_file() and file.suffix != ".pyc" and ".egg-info" not in str(file)
        ]

    def get_source_files(self):
        return []


setup(
    distclass=BinaryDistribution,
    cmdclass={"build_ext": BuildInterfaces},
    data_files=[("share", [])],
)
