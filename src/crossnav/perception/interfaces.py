"""What the stages ask of the models. Neural models and true labels both answer to it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from crossnav.arrays import Bools, Floats
from crossnav.sensing.frame import Frame


@dataclass(frozen=True)
class Query:
    """A text, ready to be compared with features."""

    prompts: Floats  # (K, D), scaled to give logits; row 0 is the text, the rest are rivals

    def similarity(self, features: Floats) -> Floats:
        """The probability, (...), that each feature, (..., D) of any length, shows the text."""
        rows = features.reshape(-1, features.shape[-1])
        length = np.maximum(np.sqrt(np.einsum("nd,nd->n", rows, rows)), 1e-9)
        logits = self.prompts @ rows.T / length
        odds = np.exp(logits - logits.max(axis=0))
        return (odds[0] / odds.sum(axis=0)).reshape(features.shape[:-1])


@dataclass(frozen=True)
class Detection:
    """A box around something that the detector knows."""

    label: str
    score: float
    box: tuple[int, int, int, int]  # left, top, right, bottom in pixels; right and bottom excluded


class Encoder(Protocol):
    """Dense vision-language features."""

    dimensions: int

    def encode(self, frame: Frame) -> Floats:
        """Unit features, (h, w, D), on an even grid that spans the whole image."""

    def query(self, text: str) -> Query: ...


class Detector(Protocol):
    """Boxes for a closed set of classes."""

    def label_for(self, goal: str) -> str | None:
        """The class that a goal's text names ("the sofa" is a couch), if there is one."""

    def detect(self, frame: Frame) -> list[Detection]: ...


class Masker(Protocol):
    """Turns boxes into masks."""

    def masks(self, frame: Frame, detections: list[Detection]) -> list[Bools]:
        """One (H, W) mask for each detection."""


class StairSegmenter(Protocol):
    """A model of its own for the stair cue."""

    def stairs(self, frame: Frame) -> Floats:
        """The probability of stairs, (h, w), on an even grid that spans the whole image."""


@dataclass(frozen=True)
class ObjectModels:
    """The models of the semantic memory."""

    encoder: Encoder
    detector: Detector
    masker: Masker
