"""The command that builds a map from a bag."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crossnav.errors import CrossNavError


def replay(
    bag: Annotated[Path, Argument(metavar="BAG", help="A bag's folder, or an .mcap or .db3 file.")],
    out: Annotated[Path, Option(metavar="MAP", help="The map file to write.")],
    perception: Annotated[
        str, Option(metavar="neural|none", help="With none, only geometry is mapped.")
    ] = "neural",
    depth: Annotated[
        str | None, Option(metavar="TOPIC", help="The depth images, among several cameras.")
    ] = None,
    colour: Annotated[
        str | None, Option("--colour", "--color", metavar="TOPIC", help="The colour images.")
    ] = None,
    map_frame: Annotated[
        str | None, Option(metavar="FRAME", help="By default map, world, odom or the root of TF.")
    ] = None,
    base_frame: Annotated[
        str | None, Option(metavar="FRAME", help="The robot's frame, if it has an unusual name.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
) -> None:
    """Build a map from a ROS 2 bag. No ROS needs to run."""
    if perception not in ("neural", "none"):
        raise CrossNavError(f"Unknown perception {perception!r}. Choose from: neural, none.")

    from crossnav.bags.reader import open_bag
    from crossnav.bags.replay import Choices, Replay
    from crossnav.settings import load_settings
    from crossnav.storage.atomic import check_writable
    from crossnav_bridge.progress import ProgressDisplay

    neural = perception == "neural"
    settings = load_settings(config=config, robot="generic")  # for the noise of real depth
    check_writable(out)
    with open_bag(bag) as opened:
        job = Replay(opened, settings, Choices(depth, colour, map_frame, base_frame), neural)
        print(f"Depth: {job.depth.name}")
        if neural and job.colour is not None:
            print(f"Colour: {job.colour.name}")
        print(f"Map frame: {job.poses.map_frame}; base frame: {job.poses.base_frame or 'none'}")
        with ProgressDisplay("Depth images", opened.count(job.depth.name)) as progress:

            def advance() -> None:
                progress.advance()
                progress.status(f"{job.intake.drops.total()} dropped")

            job.run(out, advance)
    counts = job.intake.counts
    mapped = f"Mapped {counts['depth frames']} depth and {counts['colour frames']} colour frames"
    print(*job.drop_lines(), f"{mapped} into {out}", sep="\n")
