"""Rewrites a loaded network so that it runs faster on a CPU."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers.activations import ACT2CLS

from crossnav.arrays import Floats
from crossnav.perception.passes import MIDDLE, MIX, TINY, common_levels, gelu, mixed, row_levels

# AVX2 adds two byte products in 16 bits, so weights of 7 bits are the most that cannot saturate.
WEIGHT_LIMIT = 63
PLAIN_FLOATS: tuple = (1.0, 0, torch.float32, "none", [], "")  # oneDNN: unscaled, no activation


def fold_batch_norms(network: nn.Module) -> None:
    """Merge each batch norm into the convolution that is declared just before it."""
    norm: Any  # detectors have frozen batch norms of their own classes
    for parent in list(network.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and type(norm).__name__.endswith("BatchNorm2d"):
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight,
                    conv.bias,
                    norm.running_mean,
                    norm.running_var,
                    getattr(norm, "eps", 1e-5),
                    norm.weight,
                    norm.bias,
                )
                setattr(parent, name, nn.Identity())


def use_int8(network: nn.Module) -> None:
    """Replace linear layers and convolutions by 8-bit ones, but for those that read the image.

    Inputs are scaled as they come, so no calibration images are needed.
    """
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear and layer.in_features % MIX == 0:
                setattr(parent, name, Int8Linear(layer))
            elif type(layer) is nn.Conv2d and layer.in_channels > 3:
                setattr(parent, name, Int8Conv(layer))
            elif type(layer) is ACT2CLS["gelu_pytorch_tanh"]:
                setattr(parent, name, QuickGelu())


class Int8Linear(nn.Module):
    """Scales each token on its own.

    A few channels of a transformer are far larger than the rest. Inputs and weights are turned by
    the same Hadamard matrix, which spreads those out and leaves their product as it was.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        levels, self._steps, self._zeros = _weight_levels(
            torch.from_numpy(_mixed(layer.weight) / MIX)
        )
        self._weights = torch.ops.onednn.qlinear_prepack(levels, None)
        self._bias = torch.zeros(len(levels)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        levels, steps = map(torch.from_numpy, row_levels(_mixed(inputs)))
        outputs = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, MIDDLE, self._weights, self._steps, self._zeros, None, *PLAIN_FLOATS
        )
        return torch.addcmul(self._bias, outputs, steps, out=outputs).view(*inputs.shape[:-1], -1)


class QuickGelu(nn.Module):
    def forward(self, inputs: Tensor) -> Tensor:
        return torch.from_numpy(gelu(inputs.reshape(-1).numpy())).view(inputs.shape)


class Int8Conv(nn.Module):
    """Scales the whole input at once."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self._levels, self._steps, self._zeros = _weight_levels(layer.weight.detach())
        self._geometry = (layer.stride, layer.padding, layer.dilation, layer.groups)
        self._packed = lru_cache(maxsize=2)(self._pack)
        self._bias = None if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        pixels = inputs.permute(0, 2, 3, 1)
        flat, step, zero = common_levels(pixels.contiguous().view(-1).numpy())
        levels = torch.from_numpy(flat).view(pixels.shape).permute(0, 3, 1, 2)
        weights = (self._packed(inputs.shape, min(zero, 1)), self._steps, self._zeros, self._bias)
        return torch.ops.onednn.qconv_pointwise(
            levels, step, zero, *weights, *self._geometry, *PLAIN_FLOATS
        )

    def _pack(self, shape: torch.Size, zero: int) -> Tensor:
        """oneDNN's layout depends on the input's shape, and on whether it has a zero point. Weights
        in another layout are converted in every call, which can take far longer than the call."""
        return torch.ops.onednn.qconv_prepack(
            self._levels, self._steps, 1.0, zero, *self._geometry, shape
        )


def _mixed(rows: Tensor) -> Floats:
    return mixed(rows.detach().reshape(-1, rows.shape[-1]).contiguous().numpy())


def _weight_levels(weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Integer weights, with each output channel's step and zero point."""
    rows = weight.flatten(1)
    steps = rows.abs().amax(1).clamp_min(TINY) / WEIGHT_LIMIT
    levels = (rows / steps[:, None]).round_().to(torch.int8).view(weight.shape)
    return levels, steps, torch.zeros(len(rows), dtype=torch.long)
