"""Text queries on a saved map. They load no model that the text does not need."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.goals import clean_goal
from crossnav.memory.feature_map import FeatureMap
from crossnav.memory.layers import PROBE, check_layers, check_probe, same_probe
from crossnav.perception.interfaces import Query
from crossnav.perception.model_set import read_model_set
from crossnav.perception.settings import PerceptionSettings
from crossnav.perception.text_space import VOCABULARY_PROMPTS, TextSpace, cached_vocabularies
from crossnav.perception.truth import TruthEncoder
from crossnav.storage.map_file import FEATURES, naming, read_map
from crossnav.storage.stages import TRUE_LABELS, check_encoder

if TYPE_CHECKING:
    from crossnav.perception.siglip import Siglip


def search_map(path: Path, text: str, models: str = "default") -> tuple[Floats, Floats]:
    """Each voxel with features, and its similarity to the text. `models` names the model set;
    a file never chooses what is downloaded."""
    text = clean_goal(text)
    saved = read_map(path, [FEATURES])
    encoder, layers = saved.facts.encoder, saved.stages[FEATURES]
    with naming(path, "search"):
        if encoder is None:
            raise CrossNavError("It has no features, since it was made with --perception none.")
        check_layers(layers, saved.facts.voxel_size)
        query = _queries(encoder, layers["probe"], models)
        probe = query(PROBE).prompts
        check_probe(layers["probe"], probe)
    features = FeatureMap(saved.facts.voxel_size, probe)
    features.restore(layers)
    return features.centres(), features.similarity(query(text))


def _queries(encoder: str, probe: Floats, models: str) -> Callable[[str], Query]:
    if encoder == TRUE_LABELS:
        return TruthEncoder().query
    try:
        check_encoder(encoder, PerceptionSettings().model_copy(update={"models": models}))
    except CrossNavError as error:
        raise CrossNavError(f"{error} Name the map's model set with --models.") from None

    @cache
    def model() -> "Siglip":
        from crossnav.perception.network import start_torch
        from crossnav.perception.siglip import Siglip

        choice = read_model_set(models).encoder.model_copy(update={"int8": False})
        return Siglip(choice, start_torch(PerceptionSettings().threads))

    def own_space() -> TextSpace:
        return TextSpace(model().cached_texts(VOCABULARY_PROMPTS), model().texts)

    def embed(texts: list[str]) -> Floats:
        check_probe(probe, own_space().query(PROBE).prompts)
        return model().texts(texts)

    spaces = (TextSpace(vocabulary, embed) for vocabulary in cached_vocabularies())
    known = next((s for s in spaces if same_probe(s.query(PROBE).prompts, probe)), None)
    return (known or own_space()).query
