"""The commands that start the node graph or talk to it."""

from pathlib import Path
from typing import Annotated

import typer

from crossnav.errors import CrossNavError

Namespace = Annotated[
    str | None, typer.Option(help="The graph's ROS namespace, where there are several.")
]


def launch(
    file: Annotated[Path, typer.Argument(help="A YAML launch file, or the name of a shipped one.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[name:=value]...", help="Its arguments.")
    ] = None,
) -> None:
    """Run a launch file where `ros2 launch` is not installed."""
    values = {}
    for argument in arguments or []:
        name, separator, value = argument.partition(":=")
        if not (name and separator):
            raise CrossNavError(f"The launch argument {argument!r} is not of the form name:=value.")
        values[name] = value

    from crossnav_ros import launcher

    raise typer.Exit(launcher.launch(file, values))


def find(
    goals: Annotated[list[str], typer.Argument(metavar="GOAL...", help='sofa "potted plant" bed')],
    namespace: Namespace = None,
) -> None:
    """Send goals to a running graph and show its progress."""
    from crossnav.goals import clean_goal

    goals = [clean_goal(goal) for goal in goals]

    from crossnav_ros.find import find as send_goals

    raise typer.Exit(send_goals(goals, namespace))


def doctor(namespace: Namespace = None) -> None:
    """Say why a running graph is not moving, and what to do."""
    from crossnav_ros.doctor import doctor as examine

    raise typer.Exit(examine(namespace))
