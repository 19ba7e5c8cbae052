"""The `crossnav` command. Each subcommand imports what it needs when it runs."""

import os
import sys

import typer

from crossnav.errors import CrossNavError
from crossnav_cli import bench, benchmark, graph, lifelong, maps, replay

app = typer.Typer(
    help="Find a sequence of objects in an unknown building with several floors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(benchmark.demo)
app.command()(benchmark.episodes)
app.command()(benchmark.suite)
app.command("eval")(benchmark.evaluate)
app.command()(benchmark.report)
app.command()(graph.launch)
app.command()(graph.find)
app.command()(replay.replay)
app.add_typer(maps.app, name="map")
app.command()(graph.doctor)
bench.app.command()(lifelong.restarts)
bench.app.command()(lifelong.endurance)
app.add_typer(bench.app, name="bench")


def main() -> None:
    # The matrices here are small: more BLAS threads only spin on cores that others need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="crossnav")
    except CrossNavError as error:
        sys.exit(f"Error: {error}")
