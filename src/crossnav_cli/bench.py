"""The commands that time CrossNav on this machine."""

import json
from typing import Annotated

import typer

app = typer.Typer()


@app.callback(invoke_without_command=True)
def bench(
    context: typer.Context,
    rows: Annotated[
        list[str] | None,
        typer.Option("--row", help="A row's name or a pattern such as 'mapping*'. Repeatable."),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, max=1000, help="Of the depth sequence.")] = 100,
    scene: Annotated[str, typer.Option(help="house:SEED or a glTF file.")] = "house:0",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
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
def stops(
    repeats: Annotated[int, typer.Option(min=1, max=100, help="Trials of each cause.")] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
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
