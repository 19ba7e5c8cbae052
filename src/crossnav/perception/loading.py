"""Builds the models that the settings ask for. Only neural models import torch."""

from crossnav.perception.depth_masker import DepthMasker
from crossnav.perception.interfaces import ObjectModels, StairSegmenter
from crossnav.perception.model_set import read_model_set
from crossnav.perception.settings import PerceptionSettings
from crossnav.perception.truth import TruthDetector, TruthEncoder, TruthMasker


def load_object_models(settings: PerceptionSettings) -> ObjectModels:
    """The encoder, detector and masker."""
    if settings.source == "truth":
        return ObjectModels(TruthEncoder(), TruthDetector(), TruthMasker())
    chosen = read_model_set(settings.models)

    from crossnav.perception.box_detector import BoxDetector
    from crossnav.perception.dense_encoder import DenseEncoder
    from crossnav.perception.network import start_torch
    from crossnav.perception.sam_masker import SamMasker

    device = start_torch(settings.threads)
    masker = SamMasker(chosen.masker, device) if chosen.masker else DepthMasker()
    detector = BoxDetector(chosen.detector, device)
    return ObjectModels(DenseEncoder(chosen.encoder, device), detector, masker)


def load_stair_segmenter(settings: PerceptionSettings) -> StairSegmenter | None:
    """The set's own stair model. With None, the cue is the encoder's `query("stairs")`."""
    if settings.source == "truth":
        return None
    choice = read_model_set(settings.models).stair_segmenter
    if choice is None:
        return None

    from crossnav.perception.network import start_torch
    from crossnav.perception.stair_segmenter import SemanticStairSegmenter

    return SemanticStairSegmenter(choice, start_torch(settings.threads))
