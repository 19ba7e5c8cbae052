"""The commands that time CrossNav on this machine."""

import json
from typing import Annotated

import typer

app = typer.Typer(help="Time CrossNav on this machine.", no_args_is_help=True)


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
