"""Dense vision-language features, short enough to keep in every surface voxel."""

import numpy as np
import torch

from crossnav.arrays import Floats
from crossnav.perception.interfaces import Query
from crossnav.perception.model_set import SizedChoice
from crossnav.perception.naming import category_name, goal_name, plain_words
from crossnav.perception.siglip import Siglip
from crossnav.perception.vocabulary import RIVALS, VOCABULARY
from crossnav.sensing.frame import Frame

PROMPT = "a photo of a {}."
SHARPNESS = 200.0


class DenseEncoder:
    def __init__(self, choice: SizedChoice, device: torch.device) -> None:
        self._model = Siglip(choice, device)
        self._words = self._model.cached_texts([PROMPT.format(word) for word in VOCABULARY])
        self._basis = np.linalg.qr(self._words.T.astype(float))[0].astype(np.float32)
        self.dimensions = self._basis.shape[1] + 1

    def encode(self, frame: Frame) -> Floats:
        kept = self._model.patches(frame) @ self._basis
        rest = np.sqrt(np.maximum(1 - np.sum(kept**2, axis=-1, keepdims=True), 0))
        return np.concatenate([kept, rest], axis=-1)

    def query(self, text: str) -> Query:
        name = goal_name(text)
        rivals = [i for i, word in enumerate(RIVALS) if category_name(word) != name]
        goal = self._model.texts([PROMPT.format(plain_words(text))])
        prompts = np.concatenate([goal, self._words[rivals]]) @ self._basis
        return Query(SHARPNESS * np.pad(prompts, ((0, 0), (0, 1))))
