"""Builds the models that the settings ask for. Only neural models import torch."""

from crossnav.errors import CrossNavError
from crossnav.perception.interfaces import ObjectModels, StairSegmenter
from crossnav.perception.settings import PerceptionSettings
from crossnav.perception.truth import TruthDetector, TruthEncoder, TruthMasker


def load_object_models(settings: PerceptionSettings) -> ObjectModels:
    """The encoder, detector and masker."""
    if settings.source == "truth":
        return ObjectModels(TruthEncoder(), TruthDetector(), TruthMasker())
    raise CrossNavError("Neural perception is not built yet.")


def load_stair_segmenter(settings: PerceptionSettings) -> StairSegmenter | None:
    """The set's own stair model. With None, the cue is the encoder's `query("stairs")`."""
    return None
