"""The commands that make, run and score episodes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from crossnav.errors import CrossNavError

if TYPE_CHECKING:
    from crossnav_bridge.evaluation import Evaluation

ResultsFolder = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
EpisodesFolder = Annotated[Path, Option(metavar="DIR", help="The folder for the episode files.")]
Furniture = Annotated[
    Path | None,
    Option(metavar="DIR", help="<category>/<name>.glb, to furnish generated houses with."),
]
Sim = Annotated[str, Option(metavar="embedded|habitat", help="The simulator.")]
HabitatPython = Annotated[
    str | None,
    Option(metavar="PATH", help="Python with habitat-sim; by default $CROSSNAV_HABITAT_PYTHON."),
]
Robot = Annotated[
    str | None,
    Option(metavar="NAME", help="A profile of config/robots, or a file, to drive by velocities."),
]


def demo(out: ResultsFolder = Path("runs/demo")) -> None:
    """Run one built-in episode through the node graph, and leave pictures of it."""
    from crossnav_bridge.demo import clear_earlier_demo, demo_job, picture_files
    from crossnav_bridge.evaluation import Evaluation
    from crossnav_bridge.results import Results

    clear_earlier_demo(out)
    evaluation = Evaluation(demo_job(out), graph=True)
    if status := _run_graph(evaluation):
        raise typer.Exit(status)
    animation, path = picture_files(out)
    print(f"Animation: {animation}\nPath on each floor: {path}")
    if Results(out, evaluation.results.origin).summary()["sr"] < 1:
        raise CrossNavError("The robot did not reach all of the demo's goals.")


def episodes(
    scenes: Annotated[list[str], Argument(metavar="SCENE...", help="house:SEED or a .glb file.")],
    out: EpisodesFolder,
    count: Annotated[int, Option(min=1, metavar="N", help="Episodes for each scene.")] = 3,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same files.")] = 0,
    furniture: Furniture = None,
    cross_floor: Annotated[
        bool, Option("--cross-floor", help="Keep only episodes that need a floor change.")
    ] = False,
    sim: Sim = "embedded",
    habitat_python: HabitatPython = None,
    robot: Robot = None,
    near_stairs: Annotated[
        bool, Option("--near-stairs", help="With --robot: start near the top of a flight.")
    ] = False,
    first: Annotated[
        int | None, Option(min=1, metavar="N", help="Only the first N scenes that give episodes.")
    ] = None,
    categories: Annotated[
        str | None, Option(metavar="A,B,...", help="Draw goals from these, not from MFMON's six.")
    ] = None,
    absent: Annotated[
        bool, Option("--absent", help="One goal an episode, of a category that the scene lacks.")
    ] = False,
) -> None:
    """Generate episodes of three goals in the MFMON format."""
    _check_robot_simulator(robot, sim)
    if near_stairs and robot is None:
        raise CrossNavError("--near-stairs goes with --robot.")
    if absent and (cross_floor or near_stairs):
        raise CrossNavError("An absent goal is on no floor. Drop --cross-floor and --near-stairs.")

    from crossnav.settings import load_settings
    from crossnav_bridge.generation import CATEGORIES, write_episodes
    from crossnav_bridge.job import Job

    options = {"episodes": out, "out": out, "sim": sim, "habitat_python": habitat_python}
    habitat = Job.from_arguments(options).habitat
    write_episodes(
        scenes,
        count,
        seed,
        out,
        furniture,
        cross_floor=cross_floor,
        habitat=habitat,
        robot=None if robot is None else load_settings(robot=robot),
        near_stairs=near_stairs,
        first=first,
        categories=CATEGORIES if categories is None else categories.strip(", ").split(","),
        absent=absent,
    )


def suite(
    out: EpisodesFolder,
    furniture: Furniture = None,
    houses: Annotated[
        int, Option(min=1, max=36, metavar="N", help="Only the first N houses; 12 are a third.")
    ] = 36,
) -> None:
    """Generate the standard suite: 36 houses with 3 episodes each."""
    from crossnav_bridge.suite import write_suite

    write_suite(out, furniture, houses)


def evaluate(
    episodes: Annotated[Path, Argument(metavar="EPISODES", help="An episode file or folder.")],
    out: ResultsFolder,
    scenes: Annotated[
        Path | None, Option(metavar="DIR", help="Where scenes are; by default with the episodes.")
    ] = None,
    sim: Sim = "embedded",
    habitat_python: HabitatPython = None,
    cross_floor_ids: Annotated[
        Path | None, Option(metavar="FILE", help="The ids of the cross-floor episodes, as text.")
    ] = None,
    goals: Annotated[
        Path | None, Option(metavar="DIR", help="ObjectNav v2 files, for OneMap's episodes.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help="A preset of config/methods.")] = "default",
    robot: Robot = None,
    perception: Annotated[
        str | None,
        Option(metavar="neural|truth", help="Neural models (the default) or true labels."),
    ] = None,
    models: Annotated[
        str | None, Option(metavar="SET", help="A model set of config/models, or a file.")
    ] = None,
    protocol: Annotated[
        str, Option(metavar="NAME", help="A protocol of config/protocols, or a file.")
    ] = "mfmon",
    config: Annotated[
        Path | None, Option(metavar="FILE", help="YAML settings that replace the method's.")
    ] = None,
    graph: Annotated[bool, Option("--graph", help="Run through the ROS 2 node graph.")] = False,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Run only the first N episodes.")
    ] = None,
    workers: Annotated[int, Option(min=1, metavar="N", help="Episodes to run at once.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on an existing Dask cluster.")
    ] = None,
) -> None:
    """Run episodes and score them. A re-run into the same folder resumes."""
    options = dict(locals())
    _check_robot_simulator(robot, sim)
    if graph and robot is not None:
        raise CrossNavError(
            "--robot runs in one process, without --graph. To drive a simulated robot through the "
            "nodes, launch simulated_robot.launch.yaml."
        )
    if graph and (workers > 1 or scheduler):
        raise CrossNavError("--graph runs one episode at a time, without --workers or --scheduler.")
    if scheduler and workers > 1:
        raise CrossNavError("--scheduler uses all of its cluster's workers. Leave out --workers.")

    from crossnav_bridge.evaluation import Evaluation
    from crossnav_bridge.job import Job
    from crossnav_bridge.job_settings import for_graph

    job = Job.from_arguments({name: options[name] for name in options if name in Job.model_fields})
    if graph:
        with for_graph(job) as job:
            evaluation = Evaluation(job, graph=True)
            raise typer.Exit(
                _run_graph(evaluation) if evaluation.pending else evaluation.conclude()
            )
    evaluation = Evaluation(job, graph=False, robot=robot)
    if evaluation.pending and scheduler:
        from crossnav_bridge.cluster import run_on_cluster

        run_on_cluster(evaluation, scheduler)
    elif evaluation.pending and workers > 1:
        from crossnav_bridge.cluster import run_on_workers

        run_on_workers(evaluation, workers)
    elif evaluation.pending:
        from crossnav_bridge.runner import run_here

        run_here(evaluation)
    raise typer.Exit(evaluation.conclude())


def report(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Result folders of `eval`.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="The page; CSV files go beside it.")],
    common: Annotated[
        bool, Option("--common", help="Compare only the episodes that all the runs have finished.")
    ] = False,
) -> None:
    """Compare runs on one self-contained page."""
    from crossnav_bridge.report import write_report

    print(*write_report(folders, out, common=common), sep="\n")


def _check_robot_simulator(robot: str | None, sim: str) -> None:
    if robot is not None and sim == "habitat":
        raise CrossNavError("Only the embedded simulator has robots. Leave out --sim or --robot.")


def _run_graph(evaluation: "Evaluation") -> int:
    """The job has passed its checks. The bridge node runs it and prints the table."""
    from crossnav.paths import share_dir
    from crossnav_ros.launcher import launch

    evaluation.scenes.close()
    return launch(share_dir() / "launch" / "habitat.launch.yaml", evaluation.job.to_arguments())
