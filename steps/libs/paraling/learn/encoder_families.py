"""How each family of pretrained encoders turns a batch of audio into hidden states.

Clips of unequal length are padded and masked, so that each gets the states that it would get
alone. Spectra are computed by torch, on the model's device.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad
from torch.nn.utils.rnn import pad_sequence

from paraling.learn.device import mixed_precision

States = tuple[list[Tensor], Tensor]
"""The input of the first layer and the output of every layer, each (clips, frames, width), and a
mask (clips, frames) that is true for the frames that are no padding."""

_SILENT_HOPS = 8
"""After so many hops of zeros, the third frame past a clip's end sees nothing but silence."""


class Family(ABC):
    """A model of the transformers library, with the settings of its feature extractor.

    ``whole`` says whether the model still has all its layers. ``silent_frames`` matters only to a
    family that was trained on padded clips.
    """

    def __init__(self, model: Any, extractor: Any, whole: bool, silent_frames: int) -> None:
        self.model, self.extractor, self.whole = model, extractor, whole
        self.silent_frames = silent_frames
        self.device = model.device

    @abstractmethod
    def states(self, clips: Sequence[Tensor]) -> States:
        """The hidden states of clips of 0.1 to 30 s, given as samples on the model's device."""

    def quantisable(self) -> list[nn.Module]:
        """The parts whose linear layers may be replaced."""
        return list(self.model.encoder.layers)

    def _mask(self, lengths: Sequence[int]) -> Tensor:
        frames = torch.arange(max(lengths), device=self.device)
        return frames < torch.tensor(lengths, device=self.device)[:, None]

    def _on_device(self, array: Any) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)

    def _encode(self, hidden: Tensor, mask: Tensor) -> States:
        """Run the model's own stack of layers, and listen in on each."""
        states: list[Tensor] = []
        layers = self.model.encoder.layers
        with ExitStack() as hooks:
            hook = layers[0].register_forward_pre_hook(lambda _, inputs: states.append(inputs[0]))
            hooks.enter_context(hook)
            for layer in layers:
                hook = layer.register_forward_hook(lambda _, __, out: states.append(_first(out)))
                hooks.enter_context(hook)
            self.model.encoder(hidden, attention_mask=mask if len(mask) > 1 else None)
        return states, mask


class Whisper(Family):
    """Whisper's own forward pass insists on 30 s of input, so its layers are called in turn.

    It was trained with silence up to those 30 s, where its attention rests when it has nothing to
    read. Without that silence the upper layers go astray. So a few silent frames stand in for it,
    and attention counts each as often as the frames that it replaces.

    The first state is taken before the positions are added, and the last after the final norm.
    """

    def states(self, clips: Sequence[Tensor]) -> States:
        encoder, hop = self.model.encoder, self.extractor.hop_length
        positions = encoder.embed_positions.weight
        mask = self._mask([len(clip) // hop for clip in clips])[:, ::2]
        frames, width = mask.sum(dim=1, keepdim=True), mask.shape[1]
        if self.silent_frames:
            clips = [pad(clip, (0, _SILENT_HOPS * hop)) for clip in clips]
        present = self._mask([len(clip) // hop for clip in clips])[:, None]
        mel = self._log_mel(clips, present)
        places, counts = _quadrature(frames, len(positions), self.silent_frames)
        weights = torch.cat([mask, counts], dim=1)[:, None, None]
        # Attention adds this to its logits. It is faster with none.
        bias = None if (weights == 1).all() else weights.log()
        with mixed_precision(self.device):
            embedded = gelu(encoder.conv2(gelu(encoder.conv1(mel)) * present)).mT
            silence = embedded.take_along_dim((frames + 2).expand_as(places)[..., None], dim=1)
            sound = embedded[:, :width] + positions[:width]
            states = [torch.cat([sound, silence + positions[places]], dim=1)]
            for layer in encoder.layers:
                states.append(_first(layer(states[-1], bias)))
        last = encoder.layer_norm(states[-1]) if self.whole else states[-1]
        return [state[:, :width] for state in (embedded, *states[1:-1], last)], mask

    def _log_mel(self, clips: Sequence[Tensor], present: Tensor) -> Tensor:
        """(clips, bands, frames), with a range of 80 dB in each clip, and zeros for padding."""
        size, hop = self.extractor.n_fft, self.extractor.hop_length
        centred = [pad(clip[None], (size // 2, size // 2), mode="reflect")[0] for clip in clips]
        window = torch.hann_window(size, device=self.device)
        samples = pad_sequence(centred, batch_first=True)
        spectra = torch.stft(samples, size, hop, window=window, center=False, return_complex=True)
        powers = self._on_device(self.extractor.mel_filters).T @ spectra[..., :-1].abs().square()
        logs = (powers * present).clamp(min=1e-10).log10()
        return (logs.maximum(logs.amax(dim=(1, 2), keepdim=True) - 8) + 4) / 4 * present


class Wav2Vec2(Family):
    """wav2vec 2.0 and HuBERT.

    Their convolutions may normalise over the whole clip, padding included, so those see one clip
    at a time.
    """

    def states(self, clips: Sequence[Tensor]) -> States:
        if self.extractor.do_normalize:
            clips = [_standardised(clip, correction=0) for clip in clips]
        with mixed_precision(self.device):
            frames = [self.model.feature_extractor(clip[None])[0].T for clip in clips]
            hidden = _first(self.model.feature_projection(pad_sequence(frames, batch_first=True)))
            return self._encode(hidden, self._mask([len(clip) for clip in frames]))


class WavLm(Wav2Vec2):
    """WavLM, whose attention reads the weights of its linear layers directly."""

    def quantisable(self) -> list[nn.Module]:
        return [layer.feed_forward for layer in self.model.encoder.layers]


class W2vBert(Family):
    """w2v-BERT 2.0, a conformer on pairs of frames of Kaldi's filter bank."""

    def states(self, clips: Sequence[Tensor]) -> States:
        frames = [self._stacked_filter_bank(clip) for clip in clips]
        with mixed_precision(self.device):
            hidden = _first(self.model.feature_projection(pad_sequence(frames, batch_first=True)))
            return self._encode(hidden, self._mask([len(clip) for clip in frames]))

    def _stacked_filter_bank(self, clip: Tensor) -> Tensor:
        """(frames / stride, bands × stride), with each band standardised over the clip."""
        frames = (clip * 32768).unfold(0, len(self.extractor.window), 160)
        frames = frames - frames.mean(dim=1, keepdim=True)
        frames = frames - 0.97 * torch.cat([frames[:, :1], frames[:, :-1]], dim=1)
        spectra = torch.fft.rfft(frames * self._on_device(self.extractor.window), 512)
        powers = spectra.abs().square() @ self._on_device(self.extractor.mel_filters)
        logs = _standardised(powers.clamp(min=torch.finfo().eps).log(), correction=1)
        stride = self.extractor.stride
        return logs[: len(logs) // stride * stride].reshape(-1, logs.shape[1] * stride)


FAMILIES: dict[str, type[Family]] = {
    "whisper": Whisper,
    "wav2vec2": Wav2Vec2,
    "hubert": Wav2Vec2,
    "wavlm": WavLm,
    "wav2vec2-bert": W2vBert,
}
"""By the ``model_type`` of a model's config.json."""


def _quadrature(starts: Tensor, end: int, count: int) -> tuple[Tensor, Tensor]:
    """The middles and the lengths (clips, count) of stretches that fill each start to the end.

    Their edges are Chebyshev points, so they are short at both ends, where states change fastest.
    """
    angles = torch.linspace(0, torch.pi, count + 1, device=starts.device)
    edges = starts + (end - starts) * (1 - angles.cos()) / 2
    return ((edges[:, :-1] + edges[:, 1:]) / 2).long().clamp(max=end - 1), edges.diff()


def _standardised(values: Tensor, correction: int) -> Tensor:
    variance, mean = torch.var_mean(values, dim=0, correction=correction)
    return (values - mean) / (variance + 1e-7).sqrt()


def _first(output: Tensor | tuple[Tensor, ...]) -> Tensor:
    """The hidden state, which some layers and some versions of transformers put in a tuple."""
    return output[0] if isinstance(output, tuple) else output
