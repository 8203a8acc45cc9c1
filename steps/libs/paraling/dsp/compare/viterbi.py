"""The cheapest path through the F0 candidates, and so the voicing decision."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

_VOICING_CUTOFF = 0.7
_WRONG_SIDE = 8.0  # For a state that contradicts the cutoff.
_JUMP = 10.0  # For each neper of change in F0, and of change in that change.
_SWITCH = 10.0  # Between voiced and unvoiced.
_STAY_UNVOICED = 1.0
_MISSING = 999.0
_LONGEST_DOUBT = 30  # Frames.


def best_path(frequency: Array, voicing: Array) -> tuple[Array, Array, int]:
    """Choose among candidates (frames, 6), with the best first and zeros for those missing.

    Returns:
        F0 in Hz, 0 if unvoiced; the voicing probability of the chosen candidate, or of the best in
        an unvoiced frame; and the number of frames on which all paths agree before the clip ends.
    """
    unusual = np.interp(frequency, [0, 100, 350, 600], [1, 0, 0, 1])
    unusual[frequency >= 600] = 1.2
    unusual[frequency == 0] = 2
    voiced = (
        unusual - 2 * np.log(voicing.clip(min=0.01)) + _WRONG_SIDE * (voicing < _VOICING_CUTOFF)
    )
    unvoiced = _WRONG_SIDE * (voicing[:, :1] >= _VOICING_CUTOFF)
    costs, origins = _forward(np.log(frequency.clip(min=1)), np.hstack([voiced, unvoiced]))
    states, settled = _backward(origins, int(costs.argmin()))

    is_voiced = states < frequency.shape[1]
    chosen = np.arange(len(states)), states * is_voiced
    return frequency[chosen] * is_voiced, voicing[chosen], settled


@njit
def _forward(log_f0: Array, local: Array) -> tuple[Array, Array]:
    """The final cost of each state, and where each came from. The last state is unvoiced."""
    frames, states = local.shape
    unvoiced = states - 1
    origins = np.zeros((frames, states), np.int8)
    costs, updated = local[0].copy(), np.empty(states)
    for t in range(1, frames):
        for new in range(states):
            cheapest = np.inf
            # openSMILE's tracks fit a change that is measured against the transition considered
            # just before, and not against the path's own last one. The very first counts from 1.
            last_change = 1.0 if t == 1 and new == 0 else 0.0
            for old in range(states):
                if new == unvoiced or old == unvoiced:
                    step = _STAY_UNVOICED if new == old else _SWITCH
                elif log_f0[t, new] == 0 or log_f0[t - 1, old] == 0:
                    step = _MISSING
                else:
                    change = log_f0[t, new] - log_f0[t - 1, old]
                    step = _JUMP * (abs(change) + abs(change - last_change))
                    last_change = change
                if costs[old] + step < cheapest:
                    cheapest = costs[old] + step
                    origins[t, new] = old
            updated[new] = cheapest + local[t, new]
        costs, updated = updated, costs
    return costs, origins


@njit
def _backward(origins: Array, final: int) -> tuple[Array, int]:
    """The states of the path that ends in ``final``, and how many of them every path shares."""
    frames, count = origins.shape
    states = np.empty(frames, np.int64)
    paths = np.arange(count)
    settled = frames
    for t in range(frames - 1, -1, -1):
        states[t] = paths[final]
        for path in range(count):
            if paths[path] != states[t]:
                settled = t
            paths[path] = origins[t, paths[path]]
    return states, max(settled, frames - _LONGEST_DOUBT)
