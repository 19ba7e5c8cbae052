"""What a saved map holds."""

from pathlib import Path
from typing import Any

from crossnav.memory.layers import check_layers
from crossnav.memory.objects import Objects
from crossnav.planning.routes import Routes
from crossnav.settings import Settings
from crossnav.stairs.layers import read_stair_layers
from crossnav.storage.map_file import FEATURES, ROUTES, STAIRS, naming, read_map
from crossnav.storage.surfaces import Surfaces


def summarise(path: Path) -> dict[str, Any]:
    """It puts every layer through the checks that loading does."""
    saved = read_map(path)
    features, size = saved.stages[FEATURES], saved.facts.voxel_size
    with naming(path):
        surfaces = Surfaces.of(saved)
        if features:
            check_layers(features, size)
            Objects.of(features)
        read_stair_layers(saved.stages[STAIRS])
        Routes(Settings()).restore(saved.stages[ROUTES])
    centres, bounds = surfaces.centres.astype(float), None
    if len(centres):
        corners = {"min": centres.min(axis=0) - size / 2, "max": centres.max(axis=0) + size / 2}
        bounds = {name: corner.round(3).tolist() for name, corner in corners.items()}
    return {
        "format": saved.format,
        **saved.facts.model_dump(),
        "bytes": path.expanduser().stat().st_size,
        "bounds": bounds,
        "floors": [round(height, 3) for height in surfaces.floors()],
        "surface_voxels": len(centres),
        "stair_voxels": int(surfaces.stairs.sum()),
        "free_voxels": surfaces.free_voxels,
        "feature_voxels": len(features["voxels"]) if features else 0,
        "layers": {stage: list(layers) for stage, layers in saved.stages.items() if layers},
    }


def summary_text(summary: dict[str, Any]) -> str:
    bounds = summary["bounds"]
    spans = zip("xyz", bounds["min"], bounds["max"], strict=True) if bounds else ()
    kinds = ("surface", "stair", "free", "feature")
    lines = {
        "Format": summary["format"],
        "Size": f"{summary['bytes'] / 1e6:.2f} MB",
        "Frame": summary["frame"],
        "Voxel size": f"{summary['voxel_size']} m",
        "Encoder": summary["encoder"] or "none",
        "Extent": ", ".join(f"{axis} {low:.1f} to {high:.1f} m" for axis, low, high in spans),
        "Floors": ", ".join(f"z {height:.2f} m" for height in summary["floors"]),
        "Voxels": ", ".join(f"{summary[f'{kind}_voxels']:,} {kind}" for kind in kinds),
    }
    return "\n".join(f"{name:<12}{value or 'none'}" for name, value in lines.items())
