"""Dense vision-language features, short enough to keep in every surface voxel."""

import numpy as np
import torch
from scipy import ndimage

from crossnav.arrays import Bools, Floats
from crossnav.perception.interfaces import Query
from crossnav.perception.model_set import SizedChoice
from crossnav.perception.naming import category_name, goal_name, plain_words
from crossnav.perception.siglip import Siglip
from crossnav.perception.vocabulary import RIVALS, VOCABULARY
from crossnav.sensing.frame import Frame

PROMPT = "a photo of a {}."
SMOOTHING = np.outer([0.4, 1, 0.4], [0.4, 1, 0.4])[..., None]  # a patch alone is noisy
SHARPNESS = 100.0  # logits per unit of cosine
SAME_MEANING = 0.55  # cosine between two texts, less what all texts share
MAX_STRETCH = 3.0
RIVAL_NAMED = {category_name(rival): rival for rival in RIVALS}  # synonyms share one prompt


class DenseEncoder:
    """Keeps the part of each patch's embedding that a fixed indoor vocabulary spans.

    A last number holds the length of the rest, so cosines with the vocabulary stay exact.
    """

    def __init__(self, choice: SizedChoice, device: torch.device) -> None:
        self._model = Siglip(choice, device)
        words = self._model.cached_texts([PROMPT.format(word) for word in VOCABULARY]).astype(float)
        self._basis = np.linalg.qr(words.T)[0]
        self._shared = words.mean(axis=0)
        self._rivals = words[: len(RIVALS)] - self._shared
        self.dimensions = self._basis.shape[1] + 1

    def encode(self, frame: Frame) -> Floats:
        patches = self._model.patches(frame).astype(float)
        kept = _unit(ndimage.correlate(patches, SMOOTHING, mode="nearest")) @ self._basis
        rest = np.sqrt(np.maximum(1 - np.sum(kept**2, axis=-1, keepdims=True), 0))
        return np.concatenate([kept, rest], axis=-1, dtype=np.float32)

    def query(self, text: str) -> Query:
        words = RIVAL_NAMED.get(goal_name(text)) or plain_words(text)
        goal = self._model.texts([PROMPT.format(words)])[0] - self._shared
        rivals = self._rivals[~self._same_meaning(goal, words)] @ self._basis

        # Other texts lose some of what sets them apart. Stretching the part that is kept gives a
        # perfect match its old lead over the rivals.
        kept = goal @ self._basis
        kept *= min(goal @ goal / (kept @ kept), MAX_STRETCH)
        prompts = np.pad(np.vstack([kept, rivals]), ((0, 0), (0, 1)))
        return Query((SHARPNESS * prompts).astype(np.float32))

    def _same_meaning(self, goal: Floats, words: str) -> Bools:
        """The rivals that are the goal itself, by its last word or by its embedding."""
        noun = category_name(words.split()[-1])
        named = [category_name(rival) == noun for rival in RIVALS]
        return (_unit(self._rivals) @ _unit(goal) > SAME_MEANING) | named


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
