"""Pretrained speech encoders, run on a clip's own length and read at every layer."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
import transformers

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.learn.device import device, fast_dtype
from paraling.learn.encoder_families import FAMILIES, Family
from paraling.learn.quantised import quantise

SHORTEST = RATE // 10
BATCH = {"cpu": 0, "cuda": 240 * RATE}
"""The most samples in a batch, padding included. A CPU gains nothing, so it runs pieces alone."""

_SORTED_BATCHES = 16
_UNUSED = ("decoder.", "masked_spec_embed")


def pooled(encoder: Family, clips: Iterable[Array], window: int) -> Iterator[Array]:
    """For each clip, the mean and deviation over time of every layer, as (layers, 2, width).

    Clips are cut into equal pieces of at most ``window`` samples, so memory is bounded. Enough
    clips for several batches are read at once, so that pieces of like length can run together.
    """
    batch = BATCH[encoder.device.type]
    waiting: list[Array] = []
    for clip in clips:
        waiting.append(_long_enough(clip))
        if sum(map(len, waiting)) >= _SORTED_BATCHES * batch:
            yield from _pooled_together(encoder, waiting, window, batch)
            waiting = []
    yield from _pooled_together(encoder, waiting, window, batch)


def _pooled_together(
    encoder: Family, clips: Sequence[Array], window: int, batch: int
) -> Iterator[Array]:
    pieces = [
        (number, piece)
        for number, clip in enumerate(clips)
        for piece in np.array_split(clip, -(-len(clip) // window))
    ]
    frames, sums = np.zeros(len(clips)), [np.zeros(())] * len(clips)
    for group in _batches([len(piece) for _, piece in pieces], batch):
        numbers, samples = zip(*(pieces[index] for index in group), strict=True)
        for number, count, moments in zip(numbers, *_moments(encoder, samples), strict=True):
            frames[number] += count
            sums[number] = sums[number] + moments
    for count, moments in zip(frames, sums, strict=True):
        mean, square = moments.swapaxes(0, 1) / count
        yield np.stack([mean, np.sqrt(np.maximum(square - mean**2, 0))], axis=1, dtype=np.float32)


def _long_enough(clip: Array) -> Array:
    return np.pad(clip, (0, SHORTEST - len(clip))) if len(clip) < SHORTEST else clip


def _batches(lengths: Sequence[int], batch: int) -> Iterator[Array]:
    """Indices, longest first, in groups that have at most ``batch`` samples once padded."""
    order = np.argsort(lengths, kind="stable")[::-1]
    while len(order):
        count = max(1, batch // lengths[order[0]])
        yield order[:count]
        order = order[count:]


@torch.inference_mode()
def _moments(encoder: Family, pieces: Sequence[Array]) -> tuple[Array, Array]:
    """Each piece's frames, and its sums of states and their squares (pieces, layers, 2, width)."""
    samples = torch.from_numpy(np.concatenate(pieces)).to(encoder.device)
    states, mask = encoder.states(samples.split([len(piece) for piece in pieces]))
    weights = mask[:, None].double()
    sums = [
        torch.cat([weights @ state, weights @ state.square()], dim=1)
        for state in map(torch.Tensor.double, states)
    ]
    return mask.sum(dim=1).cpu().numpy(), torch.stack(sums, dim=1).cpu().numpy()


@cache
@torch.no_grad()
def load(
    folder: Path, layers: int | None = None, int8: bool = False, silent_frames: int = 0
) -> Family:
    """The encoder in a folder, or its first ``layers``. ``int8`` applies on x86 CPUs.

    Only safetensors are read, so a stranger's model runs no code.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.model_type not in FAMILIES:
        raise UserError(
            f"{folder} holds a '{config.model_type}' model. "
            f"The encoders that work are {', '.join(FAMILIES)}."
        )
    depth = config.num_hidden_layers
    config.num_hidden_layers = min(layers or depth, depth)
    if config.model_type == "whisper":
        # In transformers 5.3, num_hidden_layers is not yet another name for this.
        config.encoder_layers, config.decoder_layers = config.num_hidden_layers, 0
    model, loading = transformers.AutoModel.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        # Named here, since a model's own config could name a kernel to fetch and run.
        attn_implementation="eager" if config.model_type in ("wavlm", "wav2vec2-bert") else "sdpa",
        output_loading_info=True,
    )
    if lacking := [key for key in loading["missing_keys"] if not key.startswith(_UNUSED)]:
        raise UserError(f"{folder} lacks the weights '{min(lacking)}'. Download the model again.")
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False)
    whole = config.num_hidden_layers == depth
    encoder = FAMILIES[config.model_type](
        model.to(device()).eval(), extractor, whole, silent_frames
    )
    if int8 and device().type == "cpu" and platform.machine() == "x86_64":
        for part in encoder.quantisable():
            quantise(part)
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):  # Else autocast converts the weights for each clip.
            module.to(fast_dtype(device()))
    return encoder
