"""The stair cue from a semantic segmentation model, such as SegFormer trained on ADE20K."""

import re

import torch
from transformers import AutoModelForSemanticSegmentation

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.perception.model_set import SizedChoice
from crossnav.perception.naming import category_name
from crossnav.perception.network import ImageInput, load_network, wants_int8
from crossnav.perception.speed import use_int8
from crossnav.sensing.frame import Frame

STRIDE = 32
STAIR_CLASSES = {"stairs", "step"}


class SemanticStairSegmenter:
    """Adds up the model's classes that mean stairs. ADE20K has stairs, stairway and step."""

    def __init__(self, choice: SizedChoice, device: torch.device) -> None:
        self._network = load_network(AutoModelForSemanticSegmentation, choice.name, device)
        self._input = ImageInput(choice, STRIDE, device)
        self._classes = [
            index
            for index, label in self._network.config.id2label.items()
            if category_name(re.split("[,;]", label)[0]) in STAIR_CLASSES
        ]
        if not self._classes:
            raise CrossNavError(f"The stair segmenter {choice.name!r} has no class for stairs.")
        if wants_int8(choice, device):
            use_int8(self._network.base_model)

    @torch.inference_mode()
    def stairs(self, frame: Frame) -> Floats:
        logits = self._network(pixel_values=self._input(frame)).logits[0]
        return logits.softmax(dim=0)[self._classes].sum(dim=0).cpu().numpy()
