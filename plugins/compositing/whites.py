"""Whites show a cast, as a shirt that is lavender from the sky does, and cap the exposure."""

import numpy as np

from wearwhere.core.imaging import LUMA
from wearwhere.plugins.compositing.face_light import tints_of

NEUTRAL, MOST_CAST = 0.1, 0.09  # strengths of a tint: of what passes for white; the most to mend
EVIDENCE = 0.01  # the share of a set that must be white for it to have half a say


def cast_between(own: np.ndarray, people: np.ndarray, scenery: np.ndarray) -> np.ndarray:
    """Log gains (3,) from one's `own` whites toward the scene's. Each is (N, 3), from 0 to 255."""
    ours, sure = _white(own)
    (worn, trust), (around, little) = _white(people), _white(scenery)
    step = sure * (trust * worn + (1 - trust) * little * around - ours)
    step *= min(MOST_CAST / (np.linalg.norm(step) + 1e-6), 1)
    return step - step @ LUMA


def headroom(own: np.ndarray, people: np.ndarray, scenery: np.ndarray) -> float:
    """The most log gain that keeps one's `own` brightest colours within the scene's.

    A scene may just have nothing white in it, so only half of an excess is taken off.
    """
    ours, worn, around = (
        np.percentile(colours.mean(axis=1), share) + 1
        for colours, share in ((own, 97), (people, 98), (scenery, 99))
    )
    room = float(np.log(max(worn, around) / ours))
    return max(room, room / 2)


def _white(colours: np.ndarray) -> tuple[np.ndarray, float]:
    """The tint (3,) of the bright neutrals, and from 0 to 1 whether there are any."""
    tints, grey = tints_of(colours), colours.mean(axis=1) / 255
    neutral = np.exp(-np.square(tints / NEUTRAL).sum(axis=1) / 2)
    weights = neutral * grey**3 * (colours.max(axis=1) < 250)  # clipped, it has no tint
    total = weights.sum() + 1e-6
    return weights @ tints / total, float(total / (total + EVIDENCE * len(colours)))
