"""The `crossnav bench` commands that measure a lasting map, with true labels."""

import json
from typing import Annotated

import typer

from crossnav_cli.maps import Json


def restarts(
    first: Annotated[int, typer.Option(min=0, help="The seed of the first house.")] = 5000,
    houses: Annotated[int, typer.Option(min=1, help="Each gives four episodes.")] = 10,
    method: Annotated[str, typer.Option(help="A preset in config/methods.")] = "default",
    as_json: Json = False,
) -> None:
    """Explore houses, restart from the saved maps, and search them unchanged and changed."""
    from crossnav_bridge.lifelong.restarts import run_house, summarise

    trials = []
    for seed in range(first, first + houses):
        for trial in run_house(seed, method):
            typer.echo(str(trial), err=as_json)
            trials.append(trial)
    summary = summarise(trials)
    lines = (f"{name.replace('_', ' '):<26}{value}" for name, value in summary.items())
    typer.echo(json.dumps(summary, indent=2) if as_json else "\n".join(["", *lines]))


def endurance(
    scene: Annotated[str, typer.Option(help="house:SEED or a glTF file.")] = "house:5000",
    goals: Annotated[int, typer.Option(min=1, max=1000, help="In one episode.")] = 50,
    as_json: Json = False,
) -> None:
    """Send many goals through the node graph. Fails if a node does, or a goal is missed."""
    from rich.console import Console

    from crossnav_bridge.lifelong.endurance import endure

    with Console(stderr=True).status("Starting the graph") as status:
        run = endure(scene, goals, status.update)
    if as_json:
        typer.echo(json.dumps(run, indent=2))
    else:
        typer.echo(f"{'Goals':<12}{'Steps':>8}{'CPU ms a step':>16}{'MB':>8}")
        for part in run["parts"]:
            typer.echo("{:<12}{:>8}{:>16}{:>8}".format(*part.values()))
        typer.echo(f"Reached {run['reached']} of {goals} goals. No node failed.")
    raise typer.Exit(int(run["reached"] < goals))
