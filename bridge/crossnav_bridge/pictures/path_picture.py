"""A picture of an episode's path on each floor."""

import io
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from crossnav.arrays import Floats
from crossnav_bridge.pictures import style
from crossnav_bridge.pictures.floor_plans import LEVEL_TOLERANCE, Building, FloorPlan, KnownCells
from crossnav_bridge.scoring import EpisodeResult, StageResult

PANEL_INCHES = 4.6
SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def draw_paths(cells: KnownCells, building: Building, result: EpisodeResult) -> bytes:
    """A PNG with the navigator's plan of each floor, the lowest on the left."""
    plans, stairs, _ = building.plans(cells)
    aspect = float(np.clip(building.shape[0] / building.shape[1], 0.5, 1.6))
    size = (max(PANEL_INCHES * len(plans), 9.0), PANEL_INCHES * aspect + 1.7)
    figure = Figure(size, dpi=130, facecolor=style.BACKGROUND, layout="compressed")
    panels = figure.subplots(1, len(plans), squeeze=False, sharey=True)[0]
    for floor, (axes, plan) in enumerate(zip(panels, plans, strict=True)):
        _draw_plan(axes, building, plan, stairs[building.floor_of(stairs[:, 2]) == floor])
        title = f"Floor at z = {round(building.levels[floor], 1) + 0.0:.1f} m"
        axes.set_title(title, color=style.TEXT, fontsize=11, loc="left")
    panels[0].set_ylabel("y (m)", color=style.MUTED, fontsize=8)
    for index, stage in enumerate(result.stages):
        _draw_stage(panels.tolist(), building, stage, index)
    poses = building.trajectory
    _mark(panels[building.floor_of(poses[0, 2])], poses[0], "start", style.TEXT, "o")
    for point, floor, text in floor_changes(building, poses):
        _mark(panels[floor], point, text, style.STAIRS, "^" if text == "up" else "v")
    _draw_captions(figure, result)
    png = io.BytesIO()
    figure.savefig(png, format="png", bbox_inches="tight", pad_inches=0.25)
    return png.getvalue()


def floor_changes(building: Building, poses: Floats) -> list[tuple[Floats, int, str]]:
    """Where the robot left a floor for another: the last pose on it, the floor, up or down."""
    floors = building.floor_of(poses[:, 2])
    level = np.flatnonzero(np.abs(poses[:, 2] - building.levels[floors]) <= LEVEL_TOLERANCE)
    return [
        (poses[before], int(floors[before]), "up" if floors[after] > floors[before] else "down")
        for before, after in pairwise(level)
        if floors[before] != floors[after]
    ]


def _draw_plan(axes: Axes, building: Building, plan: FloorPlan, stairs: Floats) -> None:
    image = np.full((*building.shape, 3), to_rgb(style.BACKGROUND))
    image[plan.ground] = to_rgb(style.FLOOR)
    image[plan.furniture] = to_rgb(style.FURNITURE)
    image[plan.edges] = to_rgb(style.WALL)
    image[building.mask(stairs)] = to_rgb(style.STAIRS_SIDE)
    (left, bottom), (rows, columns) = building.corner, building.shape
    right, top = left + columns * building.cell_size, bottom + rows * building.cell_size
    axes.imshow(image, origin="lower", extent=(left, right, bottom, top), interpolation="nearest")
    axes.autoscale(False)
    axes.set_xlabel("x (m)", color=style.MUTED, fontsize=8)
    axes.tick_params(colors=style.MUTED, labelsize=8, length=0)
    axes.spines[:].set_color(style.PANEL)


def _draw_stage(panels: list[Axes], building: Building, stage: StageResult, index: int) -> None:
    poses, colour = np.array(stage.trajectory), style.goal_colour(index)
    floors = building.floor_of(poses[:, 2])
    for floor, axes in enumerate(panels):
        here = np.where((floors == floor)[:, None], poses, np.nan)
        axes.plot(here[:, 0], here[:, 1], color=colour, linewidth=1.9, solid_capstyle="round")
    label = f"{index + 1}  {style.goal_label(stage.goal)}"
    if stage.succeeded:
        found, axes = np.array(stage.found), panels[floors[-1]]
        axes.plot(*zip(poses[-1, :2], found[:2], strict=True), color=colour, linestyle=":")
        _mark(axes, found, label, colour, "*")
    else:
        failure = stage.outcome.value.replace("_", " ")
        _mark(panels[floors[-1]], poses[-1], f"{label}: {failure}", style.POI, "X")


def _mark(axes: Axes, point: Floats, text: str, colour: str, marker: str) -> None:
    """A marker, labelled on the side that is freest of what is drawn already."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    per_point = (right - left) / (72 * PANEL_INCHES)  # metres
    half_size = np.array([3.3 * len(text) + 4, 8])
    offsets = SIDES * (half_size + 8)
    centres = point[:2] + offsets * per_point
    drawn = np.concatenate([line.get_xydata() for line in axes.lines])
    gaps = (np.abs(centres[:, None] - drawn) / per_point - half_size).max(axis=2)
    margins = np.minimum(centres - (left, bottom), (right, top) - centres) / per_point - half_size
    freedom = np.nan_to_num(gaps, nan=np.inf).min(axis=1) + 9 * np.minimum(margins.min(axis=1), 0)
    side = int(np.argmax(freedom))
    span = centres[side] + np.outer([-1, 0, 1], [half_size[0] * per_point, 0])
    axes.plot(*span.T, alpha=0)  # keeps later labels away from this one
    size = 17 if marker == "*" else 9
    axes.plot(*point[:2], marker, color=colour, markersize=size, markeredgecolor=style.BACKGROUND)
    axes.annotate(
        text,
        (point[0], point[1]),
        (offsets[side, 0], offsets[side, 1]),
        textcoords="offset points",
        horizontalalignment="center",
        verticalalignment="center",
        color=colour,
        fontsize=9,
        fontweight="bold",
        parse_math=False,
        bbox={"boxstyle": "round,pad=0.25", "fc": style.BACKGROUND, "ec": "none", "alpha": 0.85},
    )


def _draw_captions(figure: Figure, result: EpisodeResult) -> None:
    reached = sum(stage.succeeded for stage in result.stages)
    steps = sum(stage.steps for stage in result.stages)
    walked = sum(stage.path_length for stage in result.stages)
    title = f"{reached} of {len(result.goals)} goals found in {steps} steps and {walked:.0f} m"
    figure.suptitle(title, color=style.TEXT, fontsize=14, fontweight="bold")
    lines = [
        Line2D([], [], color=style.goal_colour(index), linewidth=2.5, label=_caption(stage))
        for index, stage in enumerate(result.stages)
    ]
    handles = [*lines, Patch(color=style.STAIRS_SIDE, label="stairs")]
    legend = figure.legend(
        handles=handles, loc="outside lower center", ncols=4, frameon=False, labelcolor=style.TEXT
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _caption(stage: StageResult) -> str:
    return f"to {style.goal_label(stage.goal)}, {stage.path_length:.0f} m"
