"""Shows a saved map without its ceilings: in an Open3D window, or as a plan of each floor."""

import math
import os
from pathlib import Path

import numpy as np

from crossnav.errors import CrossNavError
from crossnav.storage.atomic import replacing
from crossnav.storage.floor_cloud import FloorCloud, floor_cloud
from crossnav.storage.search import search_map
from crossnav.storage.surfaces import read_surfaces

PICTURE_TYPES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
NO_WINDOW = "There is no display to open a window on. Use --picture FILE.png."
PANEL_INCHES, MOST_PANELS, MOST_PIXELS = 5.5, 24, 1000


def show_window(path: Path, text: str | None, models: str) -> None:
    try:
        import open3d
    except ModuleNotFoundError:
        raise CrossNavError(
            "The 3D view needs Open3D. Install it with `pip install open3d`, "
            "or write a plan of each floor with --picture FILE.png."
        ) from None
    except (ImportError, OSError) as error:
        raise CrossNavError(f"Open3D lacks a system library: {error}") from None
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise CrossNavError(NO_WINDOW)  # Open3D would draw off screen, for ever
    cloud = _cloud(path, text, models)
    # Open3D would blend the colours of points that share a voxel.
    _, last = np.unique(np.floor(cloud.points / cloud.voxel_size)[::-1], axis=0, return_index=True)
    points = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(cloud.points[::-1][last]))
    points.colors = open3d.utility.Vector3dVector(cloud.colours[::-1][last] / 255)
    window = open3d.visualization.Visualizer()
    if not window.create_window(f"CrossNav: {path.name}", 1280, 900):
        raise CrossNavError(NO_WINDOW)
    window.add_geometry(open3d.geometry.VoxelGrid.create_from_point_cloud(points, cloud.voxel_size))
    camera = window.get_view_control()
    camera.set_front([-0.6, -0.8, 0.7])
    camera.set_up([0, 0, 1])
    window.run()
    window.destroy_window()


def write_picture(path: Path, text: str | None, models: str, out: Path) -> None:
    if out.suffix.lower() not in PICTURE_TYPES:
        raise CrossNavError(f"Cannot write {out}: a picture ends in {', '.join(PICTURE_TYPES)}.")
    from matplotlib.figure import Figure

    cloud = _cloud(path, text, models)
    if (count := len(cloud.floors)) > MOST_PANELS:
        raise CrossNavError(f"The map has {count} floors, and a picture at most {MOST_PANELS}.")
    columns = min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure((PANEL_INCHES * columns, PANEL_INCHES * rows), layout="compressed")
    legend = "green: ground, orange: stairs" if text is None else f"yellow: most like {text!r}"
    figure.suptitle(f"{path.name} ({legend})", parse_math=False)

    corner = cloud.points[:, :2].min(axis=0) - cloud.voxel_size / 2
    widest = np.ptp(cloud.points[:, :2], axis=0).max() + cloud.voxel_size
    pixel = cloud.voxel_size * math.ceil(widest / cloud.voxel_size / MOST_PIXELS)
    x, y = ((cloud.points[:, :2] - corner) // pixel).astype(int).T
    end = corner + pixel * np.array([x.max() + 1, y.max() + 1])
    extent = (corner[0], end[0], corner[1], end[1])
    for n, height in enumerate(cloud.floors):
        plan, here = np.full((y.max() + 1, x.max() + 1, 3), 255, np.uint8), cloud.floor == n
        plan[y[here], x[here]] = cloud.colours[here]
        axes = figure.add_subplot(rows, columns, n + 1, xlabel="x (m)", ylabel="y (m)")
        axes.imshow(plan, origin="lower", extent=extent, interpolation="nearest")
        axes.set_title(f"Floor at z = {height:.2f} m")
    with replacing(out) as file:
        figure.savefig(file, format=out.suffix[1:].lower(), dpi=120, bbox_inches="tight")


def _cloud(path: Path, text: str | None, models: str) -> FloorCloud:
    surfaces = read_surfaces(path)
    if not len(surfaces.centres):
        raise CrossNavError(f"The map {path} has no surface to show.")
    return floor_cloud(surfaces, None if text is None else search_map(path, text, models))
