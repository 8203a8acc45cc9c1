"""The names and the order of the ComParE 2016 features, as openSMILE gives them."""

from typing import NamedTuple


def _contours(*names: str) -> list[str]:
    return [f"{name}_sma" for name in names]


def _deltas(contours: list[str]) -> list[str]:
    return [name.replace("_sma", "_sma_de") for name in contours]


VOICE = _contours(
    "F0final", "voicingFinalUnclipped", "jitterLocal", "jitterDDP", "shimmerLocal", "logHNR"
)
ENERGY = _contours("audspec_lengthL1norm", "audspecRasta_lengthL1norm", "pcm_RMSenergy", "pcm_zcr")
SPECTRAL = [
    *(f"audSpec_Rfilt_sma[{band}]" for band in range(26)),
    *_contours("pcm_fftMag_fband250-650", "pcm_fftMag_fband1000-4000"),
    *(f"pcm_fftMag_spectralRollOff{percent}.0_sma" for percent in (25, 50, 75, 90)),
    *(
        f"pcm_fftMag_spectral{name}_sma"
        for name in ("Flux", "Centroid", "Entropy", "Variance", "Skewness", "Kurtosis", "Slope")
    ),
    *_contours("pcm_fftMag_psySharpness", "pcm_fftMag_spectralHarmonicity"),
    *(f"mfcc_sma[{order}]" for order in range(1, 15)),
]

DESCRIPTORS = VOICE + ENERGY + SPECTRAL + _deltas(VOICE + ENERGY + SPECTRAL)
"""The 130 columns of ``compare_lld``."""

MEANS = ["amean", "flatness", "posamean", "rqmean"]
EXTREMES = ["range", "maxPos", "minPos"]
PERCENTILES = [
    *("quartile1", "quartile2", "quartile3", "iqr1-2", "iqr2-3", "iqr1-3"),
    *("percentile1.0", "percentile99.0", "pctlrange0-1"),
]
MOMENTS = ["stddev", "skewness", "kurtosis"]
SEGMENTS = ["meanSegLen", "maxSegLen", "minSegLen", "segLenStddev"]
VOICED = [f"ff0_{name}" for name in ("nnz", *SEGMENTS)]
TIMES = [*(f"upleveltime{percent}" for percent in (25, 50, 75, 90)), "risetime", "leftctime"]
PREDICTION = ["lpgain", *(f"lpc{order}" for order in range(5))]
PEAKS = [
    *("meanPeakDist", "peakDistStddev", "peakRangeAbs", "peakRangeRel"),
    *("peakMeanAbs", "peakMeanMeanDist", "peakMeanRel", "minRangeRel"),
    *("meanRisingSlope", "stddevRisingSlope", "meanFallingSlope", "stddevFallingSlope"),
]
REGRESSION = [
    *("linregc1", "linregc2", "linregerrQ"),
    *("qregc1", "qregc2", "qregc3", "qregerrQ", "centroid"),
]


class Group(NamedTuple):
    """Every one of ``functionals``, for each of ``contours`` in turn."""

    contours: list[str]
    functionals: list[str]


_COMMON = EXTREMES + PERCENTILES + MOMENTS + SEGMENTS + TIMES + PREDICTION
GROUPS = {
    "energy": Group(ENERGY + _deltas(ENERGY), _COMMON),
    "spectral": Group(SPECTRAL + _deltas(SPECTRAL), _COMMON),
    "voice": Group(
        VOICE + _deltas(VOICE),
        MEANS + EXTREMES + REGRESSION + PERCENTILES + MOMENTS + TIMES + PREDICTION,
    ),
    "voiced": Group(VOICE[:1], VOICED),
    "static": Group(ENERGY + SPECTRAL, ["amean", "flatness", "rqmean", *PEAKS, *REGRESSION]),
    "delta": Group(_deltas(ENERGY + SPECTRAL), ["flatness", "posamean", "rqmean", *PEAKS]),
}

FEATURES = [
    f"{contour}_{functional}"
    for group in GROUPS.values()
    for contour in group.contours
    for functional in group.functionals
]
"""The 6373 values of ``compare``."""
