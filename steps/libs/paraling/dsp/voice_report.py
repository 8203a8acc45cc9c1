"""The measures of a clinical voice report, by name. One that a clip lacks is NaN or left out."""

import math

import numpy as np

from paraling.arrays import Array
from paraling.dsp import envelope, perturbation, timing
from paraling.dsp.cepstral_peak import prominences
from paraling.dsp.framing import centred_frames
from paraling.dsp.grid import HOP, RATE, WINDOW
from paraling.dsp.harmonicity import harmonics_to_noise
from paraling.dsp.pitch import track
from paraling.dsp.pulses import CENTRE, glottal_pulses

Measures = dict[str, float]

_VOICING, _SILENCE = 0.45, 0.03  # Praat's thresholds for pitch
_BREAK = 1.25  # longest periods, beyond which the gap between two pulses is a voice break


class Voice:
    """A clip at 16 kHz that is not constant, with its F0 between ``floor`` and ``ceiling`` Hz."""

    def __init__(self, audio: Array, floor: float, ceiling: float) -> None:
        self.floor, self.seconds = floor, len(audio) / RATE
        window = round(3 * RATE / floor)
        count, start = centred_frames(len(audio), window, HOP)
        # Leading silence moves the shared grid on to Praat's frames, so that the two can agree.
        self.lead = lead = (WINDOW // 2 - window // 2 - start) % HOP
        first = (lead + start + window // 2 - WINDOW // 2) // HOP
        # No measure depends on the gain, and full scale keeps faint audio within float32's range.
        self.padded = np.zeros(lead + len(audio) + WINDOW, np.float32)
        self.signal = self.padded[lead : lead + len(audio)]
        np.subtract(audio, np.float32(audio.mean(dtype=np.float64)), out=self.signal)
        self.signal /= max(self.signal.max(), -self.signal.min())

        self.f0 = track(self.padded, floor, ceiling, _VOICING, _SILENCE)[:, 0]
        self.whole = slice(max(first, 0), max(first + count, 0))
        self.f0[: self.whole.start] = self.f0[self.whole.stop :] = 0

    def pitch(self) -> Measures:
        """Statistics of F0 over the voiced frames, and the share of frames that are not voiced."""
        frames = self.f0[self.whole]
        measures = {"unvoiced_percent": 100 * _mean(frames == 0)}
        f0 = frames[frames > 0].astype(np.float64)
        if len(f0) > 1:
            low, median, high = np.quantile(f0, [0.1, 0.5, 0.9], method="hazen")
            measures |= {
                "f0_median_hz": median,
                "f0_mean_hz": f0.mean(),
                "f0_sd_hz": f0.std(ddof=1),
                "f0_sd_semitones": 12 * np.log2(f0).std(ddof=1),
                "f0_p10_hz": low,
                "f0_p90_hz": high,
            }
        return measures

    def cycles(self) -> Measures:
        """Jitter, shimmer and voice breaks, from the glottal pulses."""
        pulses = glottal_pulses(self.padded, self.f0)
        if len(pulses) < 2:
            return {}
        periods = perturbation.periods(pulses)
        amplitudes = perturbation.amplitudes(self.padded, pulses)
        decibels = amplitudes._replace(values=20 * np.log10(amplitudes.values))
        breaks = periods.values[periods.values > _BREAK * RATE / self.floor]
        return {
            "jitter_local_percent": 100 * periods.quotient(2),
            "jitter_local_us": 1e6 / RATE * periods.deviation(2),
            "jitter_rap_percent": 100 * periods.quotient(3),
            "jitter_ppq5_percent": 100 * periods.quotient(5),
            "shimmer_local_percent": 100 * amplitudes.quotient(2),
            "shimmer_local_db": decibels.deviation(2),
            "shimmer_apq3_percent": 100 * amplitudes.quotient(3),
            "shimmer_apq5_percent": 100 * amplitudes.quotient(5),
            "shimmer_apq11_percent": 100 * amplitudes.quotient(11),
            "voice_breaks_count": len(breaks),
            "voice_breaks_percent": 100 * breaks.sum() / len(self.signal),
        }

    def noise(self) -> Measures:
        """The harmonics-to-noise ratio and the smoothed cepstral peak prominence."""
        return {
            "hnr_db": _mean(harmonics_to_noise(self.signal, self.floor)),
            "cpps_db": _mean(prominences(self.signal)),
        }

    def spectrum(self, ceiling: float) -> Measures:
        """The mean formants of the voiced frames, and the slope of the whole clip's spectrum."""
        voicing = self._voicing(envelope.frame_times(len(self.signal)))
        formants = envelope.formants(self.signal, voicing > 0, ceiling)
        measures, weights = {"spectral_slope_db": envelope.slope(self.signal)}, voicing[voicing > 0]
        for number, hertz in enumerate(formants.T, 1):
            if (found := ~np.isnan(hertz)).any():
                measures[f"f{number}_mean_hz"] = np.average(hertz[found], weights=weights[found])
        return measures

    def timing(self, silence_db: float, shortest_pause: float) -> Measures:
        """Pauses and syllables, from the start of the first sound to the end of the last."""
        times, level = timing.intensity(self.signal)
        loud = level > silence_db
        phrases = timing.phrases(times, loud, self.seconds, shortest_pause)
        if not len(phrases):
            return {}
        span, pauses = phrases[-1, 1] - phrases[0, 0], phrases[1:, 0] - phrases[:-1, 1]
        measures = {
            "speech_duration_s": span,
            "pauses_count": len(pauses),
            "pauses_percent": 100 * pauses.sum() / span,
            "pause_mean_s": _mean(pauses),
        }
        voiced = self._voicing(times) > 0.5
        if syllables := np.count_nonzero((loud & voiced)[timing.peaks(level)]):
            measures["speech_rate_syllables_per_s"] = syllables / span
            measures["articulation_rate_syllables_per_s"] = syllables / (span - pauses.sum())
        return measures

    def _voicing(self, times: Array) -> Array:
        """1 at the times that are voiced and 0 at the others, with a slope between two frames."""
        frames = (times * RATE + self.lead - CENTRE) / HOP
        return np.interp(frames, np.arange(len(self.f0)), self.f0 > 0)


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else math.nan
