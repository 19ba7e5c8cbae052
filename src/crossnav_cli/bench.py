"""The commands that time CrossNav on this machine."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crossnav_cli.maps import Json

if TYPE_CHECKING:
    from crossnav_bridge.speed.figures import Figure

app = typer.Typer()
Scene = Annotated[str, typer.Option(help="house:SEED or a glTF file.")]
Perception = Annotated[str, typer.Option(metavar="neural|truth", help="Models or true labels.")]


@app.callback(invoke_without_command=True)
def bench(
    context: typer.Context,
    rows: Annotated[
        list[str] | None,
        typer.Option("--row", help="A row's name or a pattern such as 'mapping*'. Repeatable."),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, max=1000, help="Of the depth sequence.")] = 100,
    scene: Scene = "house:0",
    as_json: Json = False,
) -> None:
    """Time CrossNav beside its peers, on one thread each. A ratio above 1 is a lead."""
    if context.invoked_subcommand:
        return
    from rich.console import Console

    from crossnav_bridge.speed.peers import MissingPeer
    from crossnav_bridge.speed.rows import HEADING, Inputs, choose_rows, describe, record

    chosen, inputs = choose_rows(rows or ["*"]), Inputs(scene, frames)
    console, records = Console(stderr=True), []
    for row in chosen:
        try:
            with console.status(f"Timing {row.name}"):
                records.append(record(row, row.measure(inputs)))
        except MissingPeer as missing:
            typer.echo(f"Skipped {row.name}: {missing}", err=True)
            continue
        if not as_json:
            typer.echo((HEADING if len(records) == 1 else "") + describe(records[-1]))
    if as_json:
        typer.echo(json.dumps(records, indent=2))
    raise typer.Exit(int(not records))


@app.command()
def memory(
    scene: Scene = "house:0",
    perception: Perception = "neural",
    revisits: Annotated[int, typer.Option(min=0, help="Frames after exploring.")] = 20_000,
    copies: Annotated[int, typer.Option(min=1, max=100, help="Of the building in the end.")] = 10,
    as_json: Json = False,
) -> None:
    """Measure what a navigator holds after exploring, after revisits, and in a larger building."""
    from crossnav_bridge.speed.memory import measure_memory

    _show(measure_memory(scene, perception, revisits, copies), as_json)


@app.command()
def camera(
    scene: Scene = "house:0",
    perception: Perception = "neural",
    seconds: Annotated[int, typer.Option(min=1, max=3600, help="Of driving.")] = 60,
    as_json: Json = False,
) -> None:
    """Time a robot's node graph under a 30 Hz VGA camera, with the models running flat out."""
    from crossnav_bridge.speed.camera import time_camera

    _show(time_camera(scene, perception, seconds), as_json)


@app.command()
def lockstep(
    episodes: Annotated[Path | None, typer.Option(help="By default the demo's episode.")] = None,
    perception: Perception = "neural",
    as_json: Json = False,
) -> None:
    """Time a benchmark's step through the node graph, beside the same step in one process."""
    from crossnav_bridge.speed.lockstep import time_lockstep

    _show(time_lockstep(episodes, perception), as_json)


def _show(figures: list["Figure"], as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps([figure._asdict() for figure in figures], indent=2))
    else:
        typer.echo("\n".join(figure.describe() for figure in figures))


@app.command()
def stops(
    repeats: Annotated[int, typer.Option(min=1, max=100, help="Trials of each cause.")] = 3,
    as_json: Json = False,
) -> None:
    """Time each fault to the stop command, with a simulated robot. Fails past 0.5 s."""
    from rich.console import Console

    from crossnav_bridge.stops.timing import LIMIT, time_stops

    with Console(stderr=True).status("Starting the graph") as status:
        trials = time_stops(repeats, status.update)
    worst = {
        cause: max(float("inf") if one is None else one for one in seconds)
        for cause, seconds in trials.items()
    }
    if as_json:
        typer.echo(
            json.dumps([{"cause": cause, "seconds": each} for cause, each in trials.items()])
        )
    else:
        typer.echo(f"{'Cause':<28}Seconds to the stop command, worst of {repeats}")
        for cause, seconds in worst.items():
            typer.echo(f"{cause:<28}{seconds:.2f}{'' if seconds <= LIMIT else '  too late'}")
    raise typer.Exit(int(max(worst.values()) > LIMIT))
