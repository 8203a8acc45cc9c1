"""Training in torch, and the rectifier networks of the Szeged paper.

Networks of one shape are stacked along a first axis, so that a GPU trains them in the time of one.
A state holds them so too, as ``layer0``, ``layer1`` and on: each layer's weights (networks,
outputs, inputs) and then its biases (networks, outputs).
"""

import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from paraling.arrays import Array, State
from paraling.learn.device import mixed_precision

Batch = tuple[torch.Tensor, torch.Tensor]
"""Inputs and their class numbers."""

TOGETHER = {"cpu": 1, "cuda": 16}
"""The most networks that train as one stack. A CPU would only need more memory for it."""

STEPS_SPREAD = 1.25
"""Networks share a stack, and its mean number of steps, if their own are within this factor."""


class Lesson(NamedTuple):
    """What one network learns from: batches that are all of one size, and how many to take."""

    batches: Generator[Batch, None, None]
    steps: int


class StackedLinear(nn.Module):
    """``nn.Linear`` for a stack of networks, on inputs (networks, examples, values)."""

    def __init__(self, weights: Array, biases: Array) -> None:
        super().__init__()
        # Transposed, so that the gradient needs no copy.
        self.weight = nn.Parameter(torch.from_numpy(weights.mT.astype(np.float32, order="C")))
        self.bias = nn.Parameter(torch.from_numpy(biases.astype(np.float32)))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.baddbmm(self.bias[:, None], inputs, self.weight)

    def arrays(self, dtype: type) -> tuple[Array, Array]:
        """The weights and biases, as the constructor takes them."""
        weights, biases = (p.detach().cpu().numpy() for p in (self.weight, self.bias))
        return weights.mT.astype(dtype, order="C"), biases.astype(dtype)


def rectifiers(layers: Sequence[Array]) -> nn.Sequential:
    """A stack of networks that give logits, from each layer's weights and then its biases."""
    stack = nn.Sequential()
    for weights, biases in zip(layers[::2], layers[1::2], strict=True):
        stack.extend([StackedLinear(weights, biases), nn.ReLU(inplace=True)])
    del stack[-1]
    return stack


def layers_of(state: State) -> list[Array]:
    """The weights and biases in a state, in order."""
    return [state[f"layer{k}"] for k in range(sum(key.startswith("layer") for key in state))]


def each_network(state: State, on: torch.device) -> Iterator[nn.Sequential]:
    """A state's networks, each as a stack of one that is ready to apply."""
    for layers in zip(*layers_of(state), strict=True):
        yield rectifiers([layer[None] for layer in layers]).to(on).requires_grad_(False)


def optimise(network: nn.Module, batches: Iterable[Batch], steps: int, rate: float) -> Array:
    """Minimise cross-entropy with Adam, and return the mean loss of up to 50 stretches of steps.

    The learning rate rises over the first tenth of ``steps`` and then falls to nothing, so no
    held-out clips are needed to decide when to stop.
    """
    adam, on = torch.optim.Adam(network.parameters(), fused=True), next(network.parameters()).device
    precision, losses = mixed_precision(on), torch.zeros(steps, device=on)
    for step, (inputs, targets) in zip(range(steps), batches, strict=False):
        progress = (step + 0.5) / steps
        adam.param_groups[0]["lr"] = rate * min(progress / 0.1, (1 - progress) / 0.9)
        with precision:
            loss = nn.functional.cross_entropy(network(inputs).flatten(0, -2), targets.flatten())
        adam.zero_grad()
        loss.backward()
        adam.step()
        losses[step] = loss.detach()
    return np.array([part.mean() for part in np.array_split(losses.cpu().numpy(), min(50, steps))])


def train_rectifiers(
    sizes: Sequence[int],
    lessons: Sequence[Lesson],
    rate: float,
    dtype: type,
    on: torch.device,
    rng: np.random.Generator,
) -> State:
    """A network for each lesson, with ``sizes`` units from input to output, stored in ``dtype``.

    The state's ``curve`` is that of the first stack.
    """
    trained, curves = [], []
    for group in _groups(lessons, TOGETHER[on.type]):
        starts = [_random_layers(sizes, rng) for _ in group]
        stack = rectifiers([np.stack(layer) for layer in zip(*starts, strict=True)]).to(on)
        steps = sum(lesson.steps for lesson in group) // len(group)
        curves.append(optimise(stack, _stacked(group), steps, rate))
        for lesson in group:
            lesson.batches.close()  # This frees its buffer of frames.
        linears = (module for module in stack if isinstance(module, StackedLinear))
        trained.append([array for linear in linears for array in linear.arrays(dtype)])
    layers = map(np.concatenate, zip(*trained, strict=True))
    return {f"layer{k}": layer for k, layer in enumerate(layers)} | {"curve": curves[0]}


def _groups(lessons: Sequence[Lesson], most: int) -> Iterator[list[Lesson]]:
    """Runs of lessons that can share a stack."""
    group: list[Lesson] = []
    for lesson in lessons:
        steps = [other.steps for other in (*group, lesson)]
        if len(group) == most or max(steps) > STEPS_SPREAD * min(steps):
            yield group
            group = []
        group.append(lesson)
    yield group


def _stacked(lessons: Sequence[Lesson]) -> Iterator[Batch]:
    for batches in zip(*(lesson.batches for lesson in lessons), strict=True):
        inputs, targets = zip(*batches, strict=True)
        yield torch.stack(inputs), torch.stack(targets)


def _random_layers(sizes: Sequence[int], rng: np.random.Generator) -> list[Array]:
    """Weights that are uniform within 1/√inputs, as ``nn.Linear`` starts, and biases of zero."""
    layers = []
    for inputs, outputs in itertools.pairwise(sizes):
        weights = (2 * rng.random((outputs, inputs), dtype=np.float32) - 1) * inputs**-0.5
        layers += [weights, np.zeros(outputs, dtype=np.float32)]
    return layers


def multiply_adds(sizes: Sequence[int]) -> int:
    """The work of one network on one example. Training on it takes three times as much."""
    return sum(inputs * outputs for inputs, outputs in itertools.pairwise(sizes))
