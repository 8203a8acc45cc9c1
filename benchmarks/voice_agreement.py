#!/usr/bin/env python3
"""Compare each measure of voice_report with Praat's on some folders of audio, and race the two.

Praat gets the same 16 kHz samples and runs its own commands, with the settings that
docs/voice-report.md lists. For each folder, the table gives Pearson's r over the clips, the mean
of ours minus Praat's, and the number of clips where one side alone has a value. The last line has
the processor time of each side. Praat does not count syllables, so those are compared with the
labelled vowels of a folder that has a vowels.tsv (file, start, end).

Example: python -m benchmarks.voice_agreement corpora/laryngitis corpora/emodb --clips 100
"""

import csv
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import parselmouth
from parselmouth.praat import call

from benchmarks.pitch_agreement import sample
from benchmarks.race import take_one_core
from paraling import cli
from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.io.audio import Source, read
from paraling.nodes.features.voice_report import MEASURES, VoiceReport

Measures = dict[str, float]

SETTINGS = VoiceReport()
_PERIODS = 0, 0, 0.0001, 0.02, 1.3


def ours(audio: Array) -> Measures:
    return SETTINGS.named(SETTINGS.extract(audio))


def praat(audio: Array) -> Measures:
    """All the measures that Praat has a command for. It has none for syllables."""
    sound = parselmouth.Sound(audio.astype(float), RATE)
    pitch = sound.to_pitch_ac(0.01, SETTINGS.floor, pitch_ceiling=SETTINGS.ceiling)
    return (
        _pitch(pitch)
        | _cycles(sound, pitch)
        | _noise(sound)
        | _spectrum(sound, pitch)
        | _pauses(sound)
    )


def _pitch(pitch: parselmouth.Pitch) -> Measures:
    return {
        "f0_median_hz": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"),
        "f0_mean_hz": call(pitch, "Get mean", 0, 0, "Hertz"),
        "f0_sd_hz": call(pitch, "Get standard deviation", 0, 0, "Hertz"),
        "f0_sd_semitones": call(pitch, "Get standard deviation", 0, 0, "semitones"),
        "f0_p10_hz": call(pitch, "Get quantile", 0, 0, 0.1, "Hertz"),
        "f0_p90_hz": call(pitch, "Get quantile", 0, 0, 0.9, "Hertz"),
        "unvoiced_percent": 100 * (1 - pitch.count_voiced_frames() / pitch.n_frames),
    }


def _cycles(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> Measures:
    pulses = call([sound, pitch], "To PointProcess (cc)")
    limits = SETTINGS.floor, SETTINGS.ceiling, 1.3, 1.6, 0.03, 0.45
    report = call([sound, pitch, pulses], "Voice report", 0, 0, *limits)
    breaks = re.findall(r"(?:Number|Degree) of voice breaks: ([\d.]+)", report)
    measures = {
        "jitter_local_us": 1e6 * call(pulses, "Get jitter (local, absolute)", *_PERIODS),
        "shimmer_local_db": call([sound, pulses], "Get shimmer (local_dB)", *_PERIODS, 1.6),
        "voice_breaks_count": float(breaks[0]),
        "voice_breaks_percent": float(breaks[1]),
    }
    for kind in "local", "rap", "ppq5":
        measures[f"jitter_{kind}_percent"] = 100 * call(pulses, f"Get jitter ({kind})", *_PERIODS)
    for kind in "local", "apq3", "apq5", "apq11":
        share = call([sound, pulses], f"Get shimmer ({kind})", *_PERIODS, 1.6)
        measures[f"shimmer_{kind}_percent"] = 100 * share
    return measures


def _noise(sound: parselmouth.Sound) -> Measures:
    harmonicity = sound.to_harmonicity_cc(0.01, SETTINGS.floor, 0.1, 1.0)
    cepstrogram = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    peak, trend = (60, 330, 0.05, "Parabolic"), (0.001, 0, "Straight", "Robust")
    return {
        "hnr_db": call(harmonicity, "Get mean", 0, 0),
        "cpps_db": call(cepstrogram, "Get CPPS", False, 0.01, 0.001, *peak, *trend),
    }


def _spectrum(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> Measures:
    ltas = call(sound, "To Ltas", 100)
    measures = {"spectral_slope_db": call(ltas, "Get slope", 0, 1000, 1000, 4000, "energy")}
    formant = sound.to_formant_burg(0.01, 5, SETTINGS.formant_ceiling, 0.025, 50)
    voiced = pitch.xs()[pitch.selected_array["frequency"] > 0]
    for number in 1, 2, 3:
        hertz = [formant.get_value_at_time(number, at) for at in voiced]
        measures[f"f{number}_mean_hz"] = np.nanmean(hertz) if hertz else np.nan
    return measures


def _pauses(sound: parselmouth.Sound) -> Measures:
    level = sound.to_intensity(50)
    below_peak = call(level, "Get quantile", 0, 0, 0.99) - call(
        level, "Get maximum", 0, 0, "Parabolic"
    )
    limits = SETTINGS.silence_db + below_peak, SETTINGS.shortest_pause, 0.1
    grid = call(level, "To TextGrid (silences)", *limits, "", "sound")
    phrases = np.array(
        [
            [call(grid, f"Get {edge} time of interval", 1, number) for edge in ("start", "end")]
            for number in range(1, call(grid, "Get number of intervals", 1) + 1)
            if call(grid, "Get label of interval", 1, number)
        ]
    )
    span, pauses = phrases[-1, 1] - phrases[0, 0], phrases[1:, 0] - phrases[:-1, 1]
    return {
        "speech_duration_s": span,
        "pauses_count": len(pauses),
        "pauses_percent": 100 * pauses.sum() / span,
        "pause_mean_s": pauses.mean() if len(pauses) else np.nan,
    }


def measure(
    side: Callable[[Array], Measures], clips: Sequence[Array]
) -> tuple[dict[str, Array], float]:
    """Each measure's value in every clip, and the processor's seconds after a first call."""
    side(clips[0])
    start = time.process_time()
    rows = [side(clip) for clip in clips]
    seconds = time.process_time() - start
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}, seconds


def agreement(own: Array, theirs: Array) -> tuple[float, float, int]:
    """Pearson's r and the mean difference where both have a value, and how often only one has."""
    both = ~np.isnan(own + theirs)
    alone = int(np.sum(np.isnan(own) != np.isnan(theirs)))
    if both.sum() < 3 or not np.ptp(own[both]) * np.ptp(theirs[both]):
        return np.nan, np.nan, alone
    return np.corrcoef(own[both], theirs[both])[0, 1], np.mean((own - theirs)[both]), alone


def syllables(folder: Path, count: int) -> str:
    """How the syllables in up to ``count`` clips agree with their labelled vowels."""
    rows = csv.DictReader((folder / "vowels.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    vowels = Counter(row["file"] for row in rows)
    names = list(vowels)[:: -(-len(vowels) // count)]
    found = measure(ours, [read(Source(str(folder / name))) for name in names])[0]
    rate, seconds = found["speech_rate_syllables_per_s"], found["speech_duration_s"]
    labelled = np.array([vowels[name] for name in names])
    return (
        f"syllables in {len(names)} clips: {np.nansum(rate * seconds) / labelled.sum():.0%} of the "
        f"vowels, r {agreement(rate * seconds, labelled)[0]:.2f} for the count and "
        f"{agreement(rate, labelled / seconds)[0]:.2f} for the rate"
    )


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--clips", type=int, default=100, help="how many from each folder")
    args = parser.parse_args()
    take_one_core()
    for folder in args.folders:
        clips = sample(folder, args.clips)
        (own, seconds), (theirs, their_seconds) = measure(ours, clips), measure(praat, clips)
        print(f"{folder.name}, {len(clips)} clips\tr\tdifference\talone")
        for name in filter(theirs.__contains__, MEASURES):
            print("{}\t{:.3f}\t{:.2f}\t{}".format(name, *agreement(own[name], theirs[name])))
        print(f"ours {seconds:.2f} s, Praat {their_seconds:.2f} s: {their_seconds / seconds:.1f}×")
        if (folder / "vowels.tsv").exists():
            print(syllables(folder, args.clips))


if __name__ == "__main__":
    cli.run(main)
