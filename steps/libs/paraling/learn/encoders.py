"""Pretrained speech encoders, run on a clip's own length and read at every layer."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.functional import gelu

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.learn.device import device, fast_dtype, mixed_precision

WAVEFORM_MODELS = ("wav2vec2", "wavlm", "hubert")
SHORTEST = RATE // 10
_UNUSED = ("decoder.", "masked_spec_embed")

Layers = Callable[[Array], Sequence[torch.Tensor]]
"""From at most 30 s of audio to the hidden states (1, frames, width) of every layer."""


def pooled(folder: Path, audio: Array, window: int) -> Array:
    """The mean and deviation over time of every layer, as (layers, 2, width).

    The clip is cut into equal pieces of at most ``window`` samples, so memory is bounded.
    """
    layers = load(folder)
    audio = np.pad(audio, (0, max(0, SHORTEST - len(audio))))
    frames, sums, squares = 0, torch.zeros(()), torch.zeros(())
    with torch.inference_mode():
        for piece in np.array_split(audio, -(-len(audio) // window)):
            states = torch.cat([state.double() for state in layers(piece)])
            frames += states.shape[1]
            sums, squares = sums + states.sum(1).cpu(), squares + states.square().sum(1).cpu()
    mean = sums / frames
    deviation = (squares / frames - mean.square()).clamp(min=0).sqrt()
    return torch.stack([mean, deviation], dim=1).float().numpy()


@cache
def load(folder: Path) -> Layers:
    """The encoder in a folder. Only safetensors are read, so a stranger's model runs no code."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.model_type not in ("whisper", *WAVEFORM_MODELS):
        raise UserError(
            f"{folder} holds a '{config.model_type}' model. "
            f"The encoders that work are whisper, {', '.join(WAVEFORM_MODELS)}."
        )
    if config.model_type == "whisper":
        config.decoder_layers = 0
    model, loading = transformers.AutoModel.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        # Named here, since a model's own config could name a kernel to fetch and run.
        attn_implementation="eager" if config.model_type == "wavlm" else "sdpa",
        output_loading_info=True,
    )
    if lacking := [key for key in loading["missing_keys"] if not key.startswith(_UNUSED)]:
        raise UserError(f"{folder} lacks the weights '{min(lacking)}'. Download the model again.")
    for module in model.to(device()).eval().modules():
        if isinstance(module, torch.nn.Linear):  # Else autocast converts the weights for each clip.
            module.to(fast_dtype(device()))
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False)
    build = _whisper if config.model_type == "whisper" else _waveform
    return build(model, extractor)


def _whisper(model: Any, extractor: Any) -> Layers:
    """Whisper's own forward pass insists on 30 s of input, so its layers are called in turn."""
    encoder = model.encoder

    def layers(audio: Array) -> list[torch.Tensor]:
        mel = extractor(audio, sampling_rate=RATE, padding="longest", return_tensors="pt")
        with mixed_precision(device()):
            hidden = gelu(encoder.conv2(gelu(encoder.conv1(mel.input_features.to(device()))))).mT
            states = [hidden + encoder.embed_positions.weight[: hidden.shape[1]]]
            for layer in encoder.layers:
                states.append(layer(states[-1], None))
        return [hidden, *states[1:-1], encoder.layer_norm(states[-1])]

    return layers


def _waveform(model: Any, extractor: Any) -> Layers:
    def layers(audio: Array) -> Sequence[torch.Tensor]:
        samples = extractor(audio, sampling_rate=RATE, return_tensors="pt").input_values
        with mixed_precision(device()):
            return model(samples.to(device()), output_hidden_states=True).hidden_states

    return layers
