"""Training in torch, and the rectifier networks of the Szeged paper."""

import itertools
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch.nn import functional

from paraling.arrays import Array, State
from paraling.learn.device import device, mixed_precision

Batch = tuple[torch.Tensor, torch.Tensor]
"""Inputs and their class numbers."""

Layers = list[torch.Tensor]
"""Each layer's weights (outputs, inputs) and then its biases."""


def optimise(
    parameters: Sequence[torch.Tensor],
    forward: Callable[[torch.Tensor], torch.Tensor],
    batches: Iterable[Batch],
    steps: int,
    rate: float,
) -> Array:
    """Minimise cross-entropy with Adam, and return the mean loss of up to 50 stretches of steps.

    The learning rate rises over the first tenth of ``steps`` and then falls to nothing, so no
    held-out clips are needed to decide when to stop.
    """
    adam = torch.optim.Adam(parameters, fused=True)
    precision = mixed_precision(parameters[0].device)
    losses = torch.zeros(steps, device=parameters[0].device)
    for step, (inputs, targets) in zip(range(steps), batches, strict=False):
        progress = (step + 0.5) / steps
        adam.param_groups[0]["lr"] = rate * min(progress / 0.1, (1 - progress) / 0.9)
        with precision:
            loss = functional.cross_entropy(forward(inputs), targets)
        adam.zero_grad()
        loss.backward()
        adam.step()
        losses[step] = loss.detach()
    return np.array([part.mean() for part in np.array_split(losses.cpu().numpy(), min(50, steps))])


def train_rectifier(
    sizes: Sequence[int],
    batches: Iterable[Batch],
    steps: int,
    rate: float,
    rng: np.random.Generator,
) -> tuple[list[Array], Array]:
    """The layers and the loss curve of a network with ``sizes`` units, from input to output."""
    layers = []
    for inputs, outputs in itertools.pairwise(sizes):
        weights = (2 * rng.random((outputs, inputs), dtype=np.float32) - 1) * inputs**-0.5
        layers += [on_device(weights), on_device(np.zeros(outputs, dtype=np.float32))]
    layers = [layer.requires_grad_() for layer in layers]
    curve = optimise(layers, lambda inputs: logits(layers, inputs), batches, steps, rate)
    return [layer.detach().cpu().numpy() for layer in layers], curve


def logits(layers: Layers, inputs: torch.Tensor) -> torch.Tensor:
    """The network's outputs (examples, classes) before the softmax."""
    for k in range(0, len(layers) - 2, 2):
        inputs = functional.linear(inputs, layers[k], layers[k + 1]).relu_()
    return functional.linear(inputs, layers[-2], layers[-1])


def pack(networks: Sequence[Sequence[Array]], dtype: type) -> State:
    """Networks of one shape as state, each array (networks, ...)."""
    return {
        f"layer{k}": np.stack(a, dtype=dtype) for k, a in enumerate(zip(*networks, strict=True))
    }


def unpack(state: State) -> Iterable[Layers]:
    """Each network that ``pack`` stored, in float32 on the device."""
    arrays = [state[f"layer{k}"] for k in range(sum(key.startswith("layer") for key in state))]
    return ([on_device(array).float() for array in net] for net in zip(*arrays, strict=True))


def on_device(array: Array) -> torch.Tensor:
    """An array as a tensor on this process's device, without a copy if that is the CPU."""
    return torch.from_numpy(array).to(device())
