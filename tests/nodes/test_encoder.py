"""Encoders with tiny random weights, against the forward pass of transformers itself."""

import hashlib
import shutil
import sys

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers as hf
from huggingface_hub.utils import filter_repo_objects
from safetensors.torch import load_file, save_file

from paraling.errors import UserError
from paraling.io import pretrained
from paraling.io.files import digest, file_digest
from paraling.learn import encoder_families, encoders
from paraling.learn.quantised import QuantisedLinear
from paraling.nodes.features.encoder import Encoder

NOISE = np.random.default_rng(0).normal(scale=0.1, size=70 * 16000).astype(np.float32)
CLIPS = [NOISE[n : 2 * n] * (1 + n % 7) for n in (4000, 20321, 1, 9999, 16160, 40001, 4000)]
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
WAVEFORM = {**SIZES, "intermediate_size": 32, "conv_dim": [8] * 7}
ROUNDING = 0.03 if encoders.fast_dtype(encoders.device()) == torch.bfloat16 else 1e-3


def tiny(family):
    """A model and its feature extractor."""
    torch.manual_seed(0)
    if family == "whisper":
        heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
        sizes = {"d_model": 16, "encoder_ffn_dim": 32, "encoder_layers": 2, "decoder_layers": 1}
        config = hf.WhisperConfig(**sizes, **heads, init_std=0.2)
        return hf.WhisperModel(config), hf.WhisperFeatureExtractor()
    if family == "w2v-bert":
        config = hf.Wav2Vec2BertConfig(**SIZES, intermediate_size=32, initializer_range=0.2)
        return hf.Wav2Vec2BertModel(config), hf.SeamlessM4TFeatureExtractor()
    config = hf.AutoConfig.for_model(family, **WAVEFORM, initializer_range=0.2)
    return hf.AutoModel.from_config(config), hf.Wav2Vec2FeatureExtractor()


def save(family, folder, **options):
    model, extractor = tiny(family)
    model.eval().save_pretrained(folder, **options)
    extractor.save_pretrained(folder)
    return folder, model.encoder if family == "whisper" else model, extractor


@pytest.fixture(scope="module", params=["whisper", "wav2vec2", "hubert", "wavlm", "w2v-bert"])
def saved(request, tmp_path_factory):
    return save(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture
def whisper(tmp_path):
    return save("whisper", tmp_path / "whisper")[0]


def vectors(folder, clips=CLIPS, **settings):
    return np.array(list(Encoder(model=str(folder), **settings).apply({}, clips)))


def test_every_layer_is_pooled_as_the_library_computes_it(saved):
    folder, model, extractor = saved
    is_whisper = model.config.model_type == "whisper"
    clip = NOISE[: 30 * 16000 if is_whisper else 16240]
    inputs = next(iter(extractor(clip, sampling_rate=16000, return_tensors="pt").values()))
    with torch.no_grad():
        states = torch.cat(model(inputs, output_hidden_states=True).hidden_states)
    expected = torch.stack([states.mean(1), states.std(1, correction=0)], dim=1).numpy()
    got = Encoder(model=str(folder)).extract(clip).reshape(3, 2, 16)
    # Whisper's first layer is taken before its positions are added.
    assert got[is_whisper:] == pytest.approx(expected[is_whisper:], abs=ROUNDING, rel=ROUNDING)
    # A whole window leaves no room for silence, and the other families need none.
    with_silence = vectors(folder, [clip], silent_frames=16).reshape(got.shape)
    assert with_silence == pytest.approx(got, abs=0.01, rel=ROUNDING)


def test_a_few_silent_frames_give_nearly_what_whisper_gives_on_30_padded_seconds(tmp_path):
    folder, model, extractor = save("whisper", tmp_path)
    clip = np.pad(NOISE[:15_000], (0, 1000))
    with torch.no_grad():
        padded = extractor(clip, sampling_rate=16000, return_tensors="pt").input_features
        expected = model(padded).last_hidden_state[0, :50].mean(0).numpy()
    none, few, many = (
        np.abs(vectors(folder, [clip], silent_frames=count)[0, -32:-16] - expected).max()
        for count in (0, 16, 1500)
    )
    assert few < none / 5 and many < max(none / 100, ROUNDING)


@pytest.mark.parametrize("samples", [1, 160, 2 * 16000 + 1, 5 * 16000])
@pytest.mark.parametrize("gain", [0, 1])
def test_a_clip_of_any_length_gives_a_finite_vector(saved, samples, gain):
    node = Encoder(model=str(saved[0]), window=2, int8=samples > 1, silent_frames=4)
    vector = node.extract(gain * NOISE[:samples])
    assert vector.shape == (96,) and vector.dtype == np.float32 and np.isfinite(vector).all()


@pytest.mark.parametrize("silent_frames", [0, 16])
def test_the_batches_of_a_gpu_give_each_clip_what_it_gets_alone(saved, silent_frames, monkeypatch):
    settings = {"window": 1.5, "silent_frames": silent_frames}
    alone = vectors(saved[0], **settings)
    sizes, moments = [], encoders._moments
    monkeypatch.setitem(encoders.BATCH, encoders.device().type, 5 * 16000)
    monkeypatch.setattr(encoders, "_moments", lambda e, p: sizes.append(len(p)) or moments(e, p))
    assert vectors(saved[0], **settings) == pytest.approx(alone, abs=ROUNDING, rel=ROUNDING)
    assert sizes == [3, 4, 1]


def test_the_first_layers_give_the_start_of_the_whole_vector(saved):
    whole = vectors(saved[0])
    assert np.array_equal(vectors(saved[0], layers=1), whole[:, :64])
    assert np.array_equal(vectors(saved[0], layers=99), whole)


def test_without_deviations_the_means_are_left(whisper):
    means = vectors(whisper).reshape(len(CLIPS), 3, 2, 16)[:, :, 0]
    assert np.array_equal(vectors(whisper, deviations=False), means.reshape(len(CLIPS), -1))


def test_eight_bits_stay_close_to_floats_whatever_the_batch(saved):
    exact, rough = vectors(saved[0]), vectors(saved[0], int8=True)
    assert np.linalg.norm(rough - exact) < 0.03 * np.linalg.norm(exact)
    assert np.array_equal(vectors(saved[0], CLIPS[3:4], int8=True), rough[3:4])


@torch.no_grad()
def test_a_quantised_layer_neither_overflows_nor_lets_one_frame_coarsen_another():
    torch.manual_seed(0)
    layer = torch.nn.Linear(256, 64, bias=False)
    frames = torch.cat([layer.weight[:8], 1e4 * torch.randn(8, 256), torch.zeros(1, 256)])
    exact, rough = layer(frames), QuantisedLinear(layer.weight, None)(frames)
    assert ((rough - exact).norm(dim=1) <= 0.03 * exact.norm(dim=1)).all()


def test_layers_may_return_tuples_as_in_older_transformers(whisper, monkeypatch):
    expected = vectors(whisper)
    for layer in encoders.load(whisper, None, False, 0).model.encoder.layers:
        layer.register_forward_hook(lambda _, __, out: (encoder_families._first(out), None))
    assert np.array_equal(vectors(whisper), expected)


def test_other_weights_have_another_fingerprint(whisper):
    node = Encoder(model=str(whisper))
    before = node.outside()
    weights = load_file(whisper / "model.safetensors")
    save_file({key: value + 1 for key, value in weights.items()}, whisper / "model.safetensors")
    assert node.outside() != before and not node.accepts(before)


def test_a_download_through_xet_has_the_fingerprint_of_any_other(whisper, tmp_path):
    from hf_xet import hash_files

    weights = whisper / "model.safetensors"
    names = hashlib.sha256(weights.read_bytes()).hexdigest(), hash_files([str(weights)])[0].hash
    settings = [file_digest(whisper / name) for name in ("config.json", "preprocessor_config.json")]
    by_sha, by_xet = (
        f"weights with the fingerprint {digest(sorted([*settings, name[:16]]))}" for name in names
    )
    linked = shutil.copytree(whisper, tmp_path / "snapshot")
    (linked / weights.name).symlink_to((linked / weights.name).rename(tmp_path / names[1]))
    for node in Encoder(model=str(whisper)), Encoder(model=str(linked)):
        assert node.outside() == by_sha != by_xet
        assert node.accepts(by_sha) and node.accepts(by_xet)


def test_only_weights_that_are_used_are_downloaded():
    used = ["config.json", "model.safetensors", "model-00001-of-00002.safetensors"]
    unused = ["model.fp32-00001-of-00002.safetensors", "model.safetensors.index.fp32.json"]
    assert list(filter_repo_objects(used + unused, allow_patterns=pretrained.DOWNLOADS)) == used


def test_shards_and_the_settings_of_a_whole_processor_are_read(whisper, tmp_path):
    folder = save("whisper", tmp_path / "sharded", max_shard_size="100KB")[0]
    settings = folder / "preprocessor_config.json"
    (folder / "processor_config.json").write_text(
        f'{{"feature_extractor": {settings.read_text()}}}'
    )
    settings.unlink()
    assert np.array_equal(vectors(folder), vectors(whisper))
    min(folder.glob("model-*")).unlink()
    pretrained.locate.cache_clear()
    with pytest.raises(UserError, match="lacks model-00001"):
        Encoder(model=str(folder)).check()


def test_a_cache_without_the_preprocessor_is_completed(whisper, tmp_path, monkeypatch):
    def download(*_, **__):
        (tmp_path / "aside").rename(whisper / "preprocessor_config.json")
        return str(whisper)

    (whisper / "preprocessor_config.json").rename(tmp_path / "aside")
    cached = str(whisper / "config.json")
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: cached)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert vectors("someone/half-cached").shape == (len(CLIPS), 96)
    pretrained.locate.cache_clear()
    Encoder(model="someone/half-cached").check()  # A second download would fail.


def test_missing_weights_are_refused_and_not_made_up(whisper):
    weights = load_file(whisper / "model.safetensors")
    del weights["encoder.layers.0.final_layer_norm.weight"]
    save_file(weights, whisper / "model.safetensors", {"format": "pt"})
    with pytest.raises(UserError, match="lacks the weights"):
        vectors(whisper)


def test_pickled_weights_are_refused_with_a_remedy_that_works(tmp_path, monkeypatch):
    folder, model, _ = save("wavlm", tmp_path / "pickled")
    expected = vectors(shutil.copytree(folder, tmp_path / "safe"))
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(UserError, match="safetensors") as refusal:
        Encoder(model=str(folder)).check()
    monkeypatch.chdir(tmp_path)
    exec("\n".join(line.strip() for line in str(refusal.value).splitlines()[1:]))
    assert np.array_equal(vectors("FOLDER"), expected)


def test_without_the_model_or_the_extra_the_error_says_what_to_do(monkeypatch):
    with pytest.raises(UserError, match="hf download"):
        Encoder(model="no/such/folder").check()
    pretrained.locate.cache_clear()
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UserError, match=r"\[encoders\]"):
        Encoder().check()
