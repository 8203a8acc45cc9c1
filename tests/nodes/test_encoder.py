"""Encoders with tiny random weights, against the forward pass of transformers itself."""

import shutil
import sys

import numpy as np
import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

from paraling.errors import UserError
from paraling.nodes.features import encoder
from paraling.nodes.features.encoder import Encoder

NOISE = np.random.default_rng(0).normal(scale=0.1, size=70 * 16000).astype(np.float32)


@pytest.fixture(scope="module", params=["whisper", "wav2vec2"])
def saved(request, tmp_path_factory):
    torch.manual_seed(0)
    if request.param == "whisper":
        heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
        config = hf.WhisperConfig(d_model=16, encoder_layers=2, decoder_layers=1, **heads)
        model, extractor = hf.WhisperModel(config), hf.WhisperFeatureExtractor()
    else:
        sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
        model = hf.Wav2Vec2Model(hf.Wav2Vec2Config(**sizes, conv_dim=[8] * 7))
        extractor = hf.Wav2Vec2FeatureExtractor()
    folder = tmp_path_factory.mktemp(request.param)
    model.eval().save_pretrained(folder)
    extractor.save_pretrained(folder)
    return folder, model.encoder if request.param == "whisper" else model, extractor


def test_every_layer_is_pooled_as_the_library_computes_it(saved):
    folder, model, extractor = saved
    clip = NOISE[: 30 * 16000]
    inputs = next(iter(extractor(clip, sampling_rate=16000, return_tensors="pt").values()))
    with torch.no_grad():
        states = torch.cat(model(inputs, output_hidden_states=True).hidden_states)
    expected = torch.stack([states.mean(1), states.std(1)], dim=1).numpy()
    got = Encoder(model=str(folder)).extract(clip).reshape(3, 2, 16)
    # Whisper's first layer is taken before its positions are added.
    assert got[1:] == pytest.approx(expected[1:], abs=0.03)


@pytest.mark.parametrize("samples", [1, 160, 30 * 16000 + 1, 70 * 16000])
@pytest.mark.parametrize("gain", [0, 1])
def test_a_clip_of_any_length_gives_a_finite_vector(saved, samples, gain):
    vector = Encoder(model=str(saved[0])).extract(gain * NOISE[:samples])
    assert vector.shape == (96,) and np.isfinite(vector).all()


def test_other_weights_have_another_fingerprint(saved):
    before = Encoder(model=str(saved[0])).outside()
    with (saved[0] / "config.json").open("a") as config:
        config.write("\n")
    assert Encoder(model=str(saved[0])).outside() != before


def test_missing_weights_are_refused_and_not_made_up(saved, tmp_path):
    folder = shutil.copytree(saved[0], tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    del weights["encoder.layers.0.final_layer_norm.weight"]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(UserError, match="lacks the weights"):
        Encoder(model=str(folder)).extract(NOISE[:1600])


def test_pickled_weights_are_refused(tmp_path):
    for name in "config.json", "preprocessor_config.json", "pytorch_model.bin":
        (tmp_path / name).write_text("{}")
    with pytest.raises(UserError, match="safetensors"):
        Encoder(model=str(tmp_path)).check()


def test_without_the_model_or_the_extra_the_error_says_what_to_do(monkeypatch):
    with pytest.raises(UserError, match="hf download"):
        Encoder(model="no/such/folder").check()
    encoder._locate.cache_clear()
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UserError, match=r"\[encoders\]"):
        Encoder().check()
