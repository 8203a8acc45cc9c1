"""Linear layers that multiply 8-bit integers, which a CPU does twice as fast as floats."""

import math

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

_INPUT_STEPS = 127
_WEIGHT_STEPS = 63
"""Weights get 7 bits, since AVX2 adds pairs of products in 16 bits and would overflow with 8."""

_ROTATION = 32

# oneDNN's product is called as a convolution of size 1, which keeps its weights packed on AVX2.
_BYTES = 1.0, 128  # The input's scale and zero point.
_POINTWISE = [1, 1], [0, 0], [1, 1], 1  # Stride, padding, dilation and groups.
_PLAIN_FLOATS = 1.0, 0, torch.float32, "none", (), ""  # The output has no scale or activation.


class QuantisedLinear(nn.Module):
    """Dynamic quantisation with a scale for each output and a scale for each frame.

    One scale for a whole input, as ``torch.ao`` has it, would let a few large frames coarsen all
    others, and make a frame's result depend on the frames beside it.

    A few of a transformer's channels are far larger than the rest. As in QuaRot (Ashkboos et al.,
    2024), a Hadamard rotation spreads them over their neighbours first, and the weights undo it.
    That about halves the error.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        size = math.gcd(_ROTATION, weight.shape[1])
        self._rotation = torch.tensor(hadamard(size) / math.sqrt(size), dtype=torch.float32)
        weight = self._rotated(weight)
        self._scales = _scales(weight, _WEIGHT_STEPS).ravel()
        integers = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qconv_prepack(
            integers[..., None, None], self._scales, *_BYTES, *_POINTWISE, None
        )
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if bias is None else bias.clone()

    def forward(self, frames: Tensor) -> Tensor:
        """From (..., inputs) to (..., outputs)."""
        rows = self._rotated(frames)
        scales = _scales(rows, _INPUT_STEPS)
        # The cast truncates, so adding a half rounds. Going through int16 is several times faster.
        unsigned = rows.mul_(scales.reciprocal()).add_(128.5).short().byte()
        image = torch.ops.onednn.qconv_pointwise(
            *(unsigned[None, :, None].permute(0, 3, 1, 2), *_BYTES),
            *(self._packed, self._scales, self._zero_points, None, *_POINTWISE),
            *_PLAIN_FLOATS,
        )
        products = image[0, :, :, 0].T
        torch.addcmul(self._bias, products, scales, out=products)
        return products.view(*frames.shape[:-1], -1)

    def _rotated(self, values: Tensor) -> Tensor:
        """From (..., inputs) to a new matrix (rows, inputs)."""
        blocks = values.reshape(-1, len(self._rotation)) @ self._rotation
        return blocks.view(-1, values.shape[-1]).float()


class QuantisedPointwise(QuantisedLinear):
    """A convolution over one frame, which is a linear layer on (clips, inputs, frames)."""

    def forward(self, frames: Tensor) -> Tensor:
        return super().forward(frames.mT).mT


def quantise(parent: nn.Module) -> None:
    """Replace every linear layer and pointwise convolution below ``parent``."""
    for name, child in parent.named_children():
        if isinstance(child, nn.Linear):
            setattr(parent, name, QuantisedLinear(child.weight, child.bias))
        elif isinstance(child, nn.Conv1d) and child.kernel_size == (1,):
            setattr(parent, name, QuantisedPointwise(child.weight[..., 0], child.bias))
        else:
            quantise(child)


def _scales(rows: Tensor, steps: int) -> Tensor:
    largest = rows.amax(dim=1, keepdim=True).maximum(-rows.amin(dim=1, keepdim=True))
    return largest.clamp_(min=1e-20).div_(steps)
