"""Boxes from a DETR-like detector, such as DETR or D-FINE."""

import torch
from torchvision.ops import batched_nms
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from crossnav.perception.interfaces import Detection
from crossnav.perception.model_set import DetectorChoice
from crossnav.perception.naming import category_name, goal_name
from crossnav.perception.network import ImageInput, load_network, load_part, wants_int8
from crossnav.perception.speed import fold_batch_norms, use_int8
from crossnav.sensing.frame import Frame

STRIDE = 32
SAME_OBJECT_IOU = 0.7
UNUSED_LABEL = "N/A"


class BoxDetector:
    """Finds the classes that the model was trained on."""

    def __init__(self, choice: DetectorChoice, device: torch.device) -> None:
        self._network = load_network(AutoModelForObjectDetection, choice.name, device)
        self._processor = load_part(AutoImageProcessor, choice.name)
        self._input = ImageInput(choice, STRIDE, device)
        self._min_score = choice.min_score
        self._labels = self._network.config.id2label
        self._named = {
            category_name(label): label for label in self._labels.values() if label != UNUSED_LABEL
        }
        fold_batch_norms(self._network)
        if wants_int8(choice, device):
            use_int8(self._network.base_model)

    def label_for(self, goal: str) -> str | None:
        return self._named.get(goal_name(goal))

    @torch.inference_mode()
    def detect(self, frame: Frame) -> list[Detection]:
        """The boxes, best first."""
        height, width = frame.colour.shape[:2]
        outputs = self._network(pixel_values=self._input(frame))
        (found,) = self._processor.post_process_object_detection(
            outputs, threshold=self._min_score, target_sizes=[(height, width)]
        )
        boxes, scores, labels = (found[key].cpu() for key in ("boxes", "scores", "labels"))
        boxes = boxes.round().clamp_min(0).minimum(torch.tensor([width, height, width, height]))
        detections = []
        for index in batched_nms(boxes, scores, labels, SAME_OBJECT_IOU):
            left, top, right, bottom = boxes[index].int().tolist()
            if left < right and top < bottom:
                label = self._labels[int(labels[index])]
                detections.append(
                    Detection(label, float(scores[index]), (left, top, right, bottom))
                )
        return detections
