"""Dense vision-language features, short enough to keep in every surface voxel."""

import numpy as np
import torch
from scipy import ndimage

from crossnav.arrays import Floats
from crossnav.perception.interfaces import Query
from crossnav.perception.model_set import SizedChoice
from crossnav.perception.siglip import Siglip
from crossnav.perception.text_space import VOCABULARY_PROMPTS, TextSpace, unit
from crossnav.sensing.frame import Frame

SMOOTHING = np.outer([0.4, 1, 0.4], [0.4, 1, 0.4])[..., None]  # a patch alone is noisy


class DenseEncoder:
    """Keeps the part of each patch's embedding that a fixed indoor vocabulary spans.

    A last number holds the length of the rest, so cosines with the vocabulary stay exact.
    """

    def __init__(self, choice: SizedChoice, device: torch.device) -> None:
        self._model = model = Siglip(choice, device)
        self._space = TextSpace(model.cached_texts(VOCABULARY_PROMPTS), model.texts)
        self.dimensions = self._space.basis.shape[1] + 1

    def encode(self, frame: Frame) -> Floats:
        patches = self._model.patches(frame).astype(float)
        kept = unit(ndimage.correlate(patches, SMOOTHING, mode="nearest")) @ self._space.basis
        rest = np.sqrt(np.maximum(1 - np.sum(kept**2, axis=-1, keepdims=True), 0))
        return np.concatenate([kept, rest], axis=-1, dtype=np.float32)

    def query(self, text: str) -> Query:
        return self._space.query(text)
