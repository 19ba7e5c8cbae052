"""Masks from a Segment Anything model, prompted with boxes."""

import torch
from PIL import Image
from transformers import AutoModelForMaskGeneration, AutoProcessor

from crossnav.arrays import Bools
from crossnav.perception.interfaces import Detection
from crossnav.perception.model_set import ModelChoice
from crossnav.perception.network import load_network, load_part
from crossnav.sensing.frame import Frame


class SamMasker:
    """Embeds the image once for all boxes, and not at all without one."""

    def __init__(self, choice: ModelChoice, device: torch.device) -> None:
        self._network = load_network(AutoModelForMaskGeneration, choice.name, device)
        self._processor = load_part(AutoProcessor, choice.name)
        self._device = device

    @torch.inference_mode()
    def masks(self, frame: Frame, detections: list[Detection]) -> list[Bools]:
        if not detections:
            return []
        inputs = self._processor(
            images=Image.fromarray(frame.colour),
            input_boxes=[[list(map(float, detection.box)) for detection in detections]],
            return_tensors="pt",
        )
        outputs = self._network(
            pixel_values=inputs["pixel_values"].to(self._device),
            input_boxes=inputs["input_boxes"].to(self._device, torch.float32),
            multimask_output=False,
        )
        (masks,) = self._processor.post_process_masks(
            outputs.pred_masks.cpu(), inputs["original_sizes"], inputs["reshaped_input_sizes"]
        )
        return list(masks[:, 0].numpy())
