"""A model set: the YAML file that names the neural models and their input sizes."""

from pathlib import Path

from pydantic import Field

from crossnav.errors import CrossNavError
from crossnav.paths import share_dir
from crossnav.settings_base import Section
from crossnav.user_files import read_yaml
from crossnav.validation import validate


class ModelChoice(Section):
    """One model."""

    name: str = Field(min_length=1, description="A hub name, or a folder.")


class SizedChoice(ModelChoice):
    """A model that takes images of any size."""

    size: int = Field(
        ge=64, le=2048, description="Pixels: images are scaled to the area of this square."
    )
    int8: bool = Field(False, description="Use 8-bit layers when running on an x86 CPU.")


class DetectorChoice(SizedChoice):
    min_score: float = Field(0.3, gt=0, lt=1, description="Weaker boxes are not reported.")


class ModelSet(Section):
    """Without a masker, masks come from depth; without a segmenter, the encoder finds stairs."""

    encoder: SizedChoice
    detector: DetectorChoice
    masker: ModelChoice | None = None
    stair_segmenter: SizedChoice | None = None


def read_model_set(name: str) -> ModelSet:
    """The set of that name in `config/models`, or else the one in the file at that path."""
    shipped = {path.stem: path for path in (share_dir() / "config" / "models").glob("*.yaml")}
    path = shipped.get(name, Path(name).expanduser())
    if not path.is_file():
        raise CrossNavError(
            f"There is no model set {name!r}. Give {', '.join(sorted(shipped))} or a YAML file."
        )
    return validate(ModelSet, read_yaml(path, "model set"), f"Model set {path}")
