"""The space that a fixed indoor vocabulary spans, and texts as queries in it. It needs no torch."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from crossnav.arrays import Bools, Floats
from crossnav.perception.interfaces import Query
from crossnav.perception.naming import category_name, goal_name, plain_words
from crossnav.perception.vocabulary import RIVALS, VOCABULARY

PROMPT = "a photo of a {}."
VOCABULARY_PROMPTS = [PROMPT.format(word) for word in VOCABULARY]
SHARPNESS = 100.0  # logits per unit of cosine
SAME_MEANING = 0.55  # cosine between two texts, less what all texts share
MAX_STRETCH = 3.0
RIVAL_NAMED = {category_name(rival): rival for rival in RIVALS}  # synonyms share one prompt


class TextSpace:
    def __init__(self, vocabulary: Floats, embed: Callable[[list[str]], Floats]) -> None:
        """Takes the embeddings of `VOCABULARY_PROMPTS`, and the model for all other texts."""
        self._words, self._embed = vocabulary.astype(float), embed
        self.basis = np.linalg.qr(self._words.T)[0]
        self._shared = self._words.mean(axis=0)
        self._rivals = self._words[: len(RIVALS)] - self._shared

    def query(self, text: str) -> Query:
        words = RIVAL_NAMED.get(goal_name(text)) or plain_words(text)
        if words in VOCABULARY:
            goal = self._words[VOCABULARY.index(words)] - self._shared
        else:
            goal = self._embed([PROMPT.format(words)])[0] - self._shared
        rivals = self._rivals[~self._same_meaning(goal, words)] @ self.basis

        # Other texts lose some of what sets them apart. Stretching the part that is kept gives a
        # perfect match its old lead over the rivals.
        kept = goal @ self.basis
        kept *= min(goal @ goal / (kept @ kept), MAX_STRETCH)
        prompts = np.pad(np.vstack([kept, rivals]), ((0, 0), (0, 1)))
        return Query((SHARPNESS * prompts).astype(np.float32))

    def _same_meaning(self, goal: Floats, words: str) -> Bools:
        """The rivals that are the goal itself, by its last word or by its embedding."""
        noun = category_name(words.split()[-1])
        named = [category_name(rival) == noun for rival in RIVALS]
        return (unit(self._rivals) @ unit(goal) > SAME_MEANING) | named


def cache_file(key: str) -> Path:
    """Where a model's embeddings of the vocabulary are kept."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return folder / "crossnav" / f"texts-{key}.npy"


def cached_vocabularies() -> Iterator[Floats]:
    pattern = cache_file("*")
    for path in sorted(pattern.parent.glob(pattern.name)):
        with suppress(OSError, ValueError, EOFError):
            if len(vocabulary := np.load(path)) == len(VOCABULARY):
                yield vocabulary


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
