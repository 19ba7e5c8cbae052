"""The commands that read a saved map, or save and load a running graph's."""

import json
from pathlib import Path
from typing import Annotated

import typer

from crossnav_cli.graph import Namespace

app = typer.Typer(help="Inspect, save and load maps.", no_args_is_help=True)

Map = Annotated[Path, typer.Argument(metavar="MAP", help="A map file.")]
Kept = Annotated[
    Path | None, typer.Argument(metavar="[MAP]", help="By default the file given at launch.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Models = Annotated[str, typer.Option(metavar="SET", help="The model set that made the map.")]


@app.command()
def info(path: Map, as_json: Json = False) -> None:
    """Check a map, and say what it holds."""
    from crossnav.storage.summary import summarise, summary_text

    summary = summarise(path)
    typer.echo(json.dumps(summary, indent=2) if as_json else summary_text(summary))


@app.command()
def query(
    path: Map,
    text: Annotated[str, typer.Argument(metavar="TEXT", help='Such as "potted plant".')],
    count: Annotated[int, typer.Option(min=1, max=1000, help="The most places to list.")] = 10,
    models: Models = "default",
    as_json: Json = False,
) -> None:
    """List the places that match a text, best first."""
    from crossnav.memory.places import best_places
    from crossnav.storage.search import search_map

    places = best_places(*search_map(path, text, models), count)
    if as_json:
        rows = [{"position": at.round(4).tolist(), "score": score} for at, score in places]
        typer.echo(json.dumps(rows))
        return
    typer.echo(f"{'score':>6}{'x':>9}{'y':>9}{'z':>9}")
    for (x, y, z), score in places:
        typer.echo(f"{score:6.3f}{x:9.2f}{y:9.2f}{z:9.2f}")


@app.command()
def export(path: Map, out: Annotated[Path, typer.Argument(metavar="FILE.ply")]) -> None:
    """Write the centres of the surface voxels as a point cloud."""
    from crossnav.storage.ply import write_ply
    from crossnav.storage.surfaces import read_surfaces

    surfaces = read_surfaces(path)
    write_ply(out, surfaces.centres, surfaces.colours())
    typer.echo(f"Wrote {len(surfaces.centres):,} points to {out}.")


@app.command()
def view(
    path: Map,
    text: Annotated[str | None, typer.Option(help="Colour by similarity to this text.")] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a plan of each floor instead.")
    ] = None,
    models: Models = "default",
) -> None:
    """Show a map in Open3D, coloured by state or by a text."""
    from crossnav.storage import viewer

    if picture is None:
        viewer.show_window(path, text, models)
    else:
        viewer.write_picture(path, text, models, picture)
        typer.echo(f"Wrote {picture}.")


@app.command()
def publish(
    path: Map,
    text: Annotated[str, typer.Option(help="Also show what is like this text.")] = "",
    models: Models = "default",
) -> None:
    """Publish a map for RViz, with no graph running."""
    from crossnav_ros.map_publisher import publish_map

    publish_map(path, text, models)


@app.command()
def show(
    text: Annotated[str, typer.Argument(metavar="TEXT", help='"" clears the layer.')],
    namespace: Namespace = None,
) -> None:
    """Show in RViz what is like a text, in a running graph's map or a published one."""
    from crossnav_ros import requests, topics

    typer.echo(
        f"{requests.request(topics.SHOW_TEXT, namespace, text=text).matches:,} voxels match."
    )


@app.command()
def save(path: Kept = None, namespace: Namespace = None) -> None:
    """Save a running graph's map."""
    from crossnav_ros import requests, topics

    typer.echo(f"Saved {requests.request(topics.SAVE_MAP, namespace, path=_whole(path)).path}.")


@app.command()
def load(path: Kept = None, namespace: Namespace = None) -> None:
    """Replace a running graph's map. That ends its search."""
    from crossnav_ros import requests, topics

    typer.echo(f"Loaded {requests.request(topics.LOAD_MAP, namespace, path=_whole(path)).path}.")


def _whole(path: Path | None) -> str:
    """The graph has another working folder."""
    return "" if path is None else str(path.expanduser().absolute())
