"""What all neural models share: starting torch, loading weights and preparing images."""

import logging
import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import numpy as np
import torch
import transformers
from PIL import Image
from torch import Tensor

from crossnav.errors import CrossNavError
from crossnav.perception.model_set import SizedChoice
from crossnav.sensing.frame import Frame

LOGGER = logging.getLogger(__name__)


def start_torch(threads: int) -> torch.device:
    """Set torch up to be quiet and repeatable, and give the device that models should run on."""
    hub.logging.set_verbosity_error()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(threads)
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def wants_int8(choice: SizedChoice, device: torch.device) -> bool:
    """Whether 8-bit layers are both asked for and fast here."""
    x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return choice.int8 and device.type == "cpu" and x86


def load_part(auto_class: Any, name: str, **options: Any) -> Any:
    """`from_pretrained`, which asks the hub only for what is not on this machine."""
    folder = Path(name).expanduser()
    try:
        if folder.is_dir():
            return auto_class.from_pretrained(folder, **options)
        with suppress(Exception):  # an empty or half-filled cache fails in many ways
            return auto_class.from_pretrained(name, local_files_only=True, **options)
        _announce_download(name)
        return auto_class.from_pretrained(name, **options)
    except Exception as error:  # the hub, the file formats and the models each have their own
        cause = str(error).strip().partition("\n")[0]
        raise CrossNavError(f"Cannot load the model {name!r}. {cause}") from error


@cache
def _announce_download(name: str) -> None:
    """Ask the hub once, since transformers would retry an unreachable one for half a minute."""
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"))
    except hub.errors.HFValidationError as error:
        raise CrossNavError("There is no such folder.") from error
    except Exception as error:
        raise CrossNavError(
            f"It is no folder, and the model hub did not give it: {error}"
        ) from error
    LOGGER.warning("Downloading the model %s. This happens once.", name)


def load_network(auto_class: Any, name: str, device: torch.device) -> Any:
    """A network with all its weights, ready for inference."""
    network, report = load_part(auto_class, name, dtype=torch.float32, output_loading_info=True)
    if missing := sorted(report["missing_keys"]):
        raise CrossNavError(
            f"The model {name!r} is not a trained {type(network).__name__}: it lacks {missing[0]}."
        )
    return network.requires_grad_(False).to(device)


class ImageInput:
    """Turns frames into a model's input. It keeps their shape, and fixes their area."""

    def __init__(self, choice: SizedChoice, multiple: int, device: torch.device) -> None:
        processor = load_part(transformers.AutoImageProcessor, choice.name)
        mean, deviation = (
            (processor.image_mean, processor.image_std) if processor.do_normalize else (0.0, 1.0)
        )
        self._mean = 255 * torch.tensor(mean, device=device)
        self._deviation = 255 * torch.tensor(deviation, device=device)
        self._size, self._multiple, self._device = choice.size, multiple, device

    def __call__(self, frame: Frame) -> Tensor:
        """(1, 3, h, w), channels last in memory; h and w are multiples of the model's stride."""
        image = Image.fromarray(frame.colour)
        scale = self._size / math.sqrt(image.width * image.height) / self._multiple
        width, height = (max(1, round(side * scale)) * self._multiple for side in image.size)
        resized = np.array(image.resize((width, height), Image.Resampling.BILINEAR))
        pixels = (torch.from_numpy(resized).to(self._device) - self._mean) / self._deviation
        return pixels[None].permute(0, 3, 1, 2)
