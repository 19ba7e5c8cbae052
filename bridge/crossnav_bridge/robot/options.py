"""The parameters of the `robot_simulator` node, and the robot that they describe."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, FiniteFloat, field_validator

from crossnav.settings import load_settings
from crossnav.settings_base import Section
from crossnav_bridge.embedded import EmbeddedSimulator
from crossnav_bridge.robot.body import SimulatedRobot
from crossnav_bridge.robot.drivers import DRIVERS
from crossnav_bridge.robot.world import World
from crossnav_bridge.scene import load_scene


class Options(Section):
    scene: str = "house:1"
    robot: str
    camera: str
    config: Path | None = None
    start: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    seed: int = Field(default=0, ge=0)
    speed: float = Field(default=1.0, ge=0.01, le=100)
    scale: float = Field(default=0.5, ge=0.05, le=1)
    rate: float = Field(default=10.0, ge=0.1, le=20)
    perception: Literal["neural", "truth"] | None = None
    best_effort: bool = False
    refuse_stair_mode: bool = False

    @field_validator("camera")
    @classmethod
    def _check_camera(cls, camera: str) -> str:
        if camera not in DRIVERS:
            raise ValueError(f"the simulator imitates {', '.join(DRIVERS)}, not {camera!r}")
        return camera

    @field_validator("start", mode="before")
    @classmethod
    def _split_start(cls, start: Any) -> Any:
        numbers = start.replace(",", " ").split() if isinstance(start, str) else start
        if not isinstance(numbers, list | tuple) or len(numbers) != 4:
            raise ValueError('give four numbers, as in "1.5 -2 0 3.14" for x, y, z and yaw')
        return numbers

    def make_robot(self) -> SimulatedRobot:
        overrides = {"perception": {"source": self.perception}} if self.perception else None
        settings = load_settings(config=self.config, overrides=overrides, robot=self.robot)
        scene = load_scene(self.scene)
        x, y, z, yaw = self.start or (*EmbeddedSimulator(scene).random_points(1, self.seed)[0], 0.0)
        return SimulatedRobot(
            World(scene),
            settings,
            (x, y, z),
            yaw,
            seed=self.seed,
            refuses_stair_mode=self.refuse_stair_mode,
        )
