"""The sample rate and the frame grid that the speech features share with Kaldi."""

RATE = 16_000
HOP = 160
WINDOW = 400


def num_frames(samples: int) -> int:
    """Frames of 25 ms, 10 ms apart, in a clip. One shorter than a frame is padded to one."""
    return max(1, 1 + (samples - WINDOW) // HOP)
