"""SigLIP's two towers, with the image tower giving one embedding for each patch."""

import hashlib
import os
import tempfile
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from crossnav.arrays import Floats
from crossnav.errors import CrossNavError
from crossnav.perception.model_set import SizedChoice
from crossnav.perception.network import ImageInput, load_network, load_part, wants_int8
from crossnav.perception.speed import use_int8
from crossnav.perception.text_space import cache_file
from crossnav.sensing.frame import Frame

TEXT_BATCH = 16


class Siglip:
    """Embeds patches and texts in one space."""

    def __init__(self, choice: SizedChoice, device: torch.device) -> None:
        network = load_network(AutoModel, choice.name, device)
        if network.config.model_type != "siglip":
            raise CrossNavError(
                f"The encoder {choice.name!r} is a {network.config.model_type} model. "
                "It must be a SigLIP or SigLIP2 model of fixed resolution."
            )
        self._tokenizer = load_part(AutoTokenizer, choice.name)
        self._text, self._vision, self._device = network.text_model, network.vision_model, device
        self._head = _PatchHead(self._vision.head)
        self._vision.use_head = False
        self._patch = network.config.vision_config.patch_size
        self._input = ImageInput(choice, self._patch, device)
        if wants_int8(choice, device):
            use_int8(self._vision.encoder)
            use_int8(self._head)

    @torch.inference_mode()
    def patches(self, frame: Frame) -> Floats:
        """Unit embeddings, (h, w, E)."""
        pixels = self._input(frame)
        tokens = self._vision(pixels, interpolate_pos_encoding=True).last_hidden_state
        rows, columns = (side // self._patch for side in pixels.shape[2:])
        return _normalised(self._head(tokens[0])).reshape(rows, columns, -1)

    @torch.inference_mode()
    def texts(self, texts: list[str]) -> Floats:
        """Unit embeddings, (N, E)."""
        length = self._text.config.max_position_embeddings
        ids = self._tokenizer(
            texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )["input_ids"].to(self._device)
        return _normalised(
            torch.cat([self._text(part).pooler_output for part in ids.split(TEXT_BATCH)])
        )

    def cached_texts(self, texts: list[str]) -> Floats:
        """`texts`, kept in the user's cache folder, because each takes 0.1 s of a CPU."""
        key = hashlib.sha256("\n".join(texts).encode())
        for weights in self._text.parameters():
            key.update(weights.flatten()[:256].cpu().numpy().tobytes())
        path = cache_file(key.hexdigest()[:16])
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        embeddings = self.texts(texts)
        with suppress(OSError):  # a read-only home only makes the next start slow too
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                np.save(file, embeddings)
            os.replace(file.name, path)
        return embeddings


class _PatchHead(nn.Module):
    """The pooling head's output if it attended to one patch alone."""

    def __init__(self, head: Any) -> None:
        super().__init__()
        width = head.attention.embed_dim
        value, output = nn.Linear(width, width), nn.Linear(width, width)
        value.weight.data = head.attention.in_proj_weight[-width:]
        value.bias.data = head.attention.in_proj_bias[-width:]
        output.weight, output.bias = head.attention.out_proj.weight, head.attention.out_proj.bias
        self.attend = nn.Sequential(value, output)
        self.mlp = nn.Sequential(head.layernorm, head.mlp)

    def forward(self, tokens: Tensor) -> Tensor:
        attended = self.attend(tokens)
        return attended + self.mlp(attended)


def _normalised(embeddings: Tensor) -> Floats:
    return nn.functional.normalize(embeddings, dim=-1).cpu().numpy()
