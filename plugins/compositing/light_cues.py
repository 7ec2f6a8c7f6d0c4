"""What a set of pixels says about the light, and the colour transform that answers it.

Colours are (..., N, 3), RGB from 0 to 1. The transform is plain arithmetic, so that training can
run the same lines on tensors.
"""

import math

import numpy as np

SAMPLES = 256
TRANSFORM = 6  # the logs of three gains, of gamma and of saturation, and a lift
LEVELS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])
SET_CUES, SKIN_CUES = 35, 3
CUES = 4 * SET_CUES + 2 * SKIN_CUES


def curved[Values: np.ndarray](colours: Values, transform: Values) -> Values:
    gains, gamma, lift = (
        math.e ** transform[..., :3],
        math.e ** transform[..., 3:4],
        transform[..., 5:],
    )
    return (colours + 1e-4) ** gamma * gains * (1 - lift) + lift


def saturated[Values: np.ndarray](colours: Values, transform: Values) -> Values:
    grey = 0.299 * colours[..., :1] + 0.587 * colours[..., 1:2] + 0.114 * colours[..., 2:]
    return grey + (colours - grey) * math.e ** transform[..., 4:5]


def cues(sets: np.ndarray, skins: np.ndarray, given: np.ndarray) -> np.ndarray:
    """(B, CUES) float32.

    `sets` (B, 4, N, 3) are the person, their surroundings, the scene, and the people in it. `skins`
    (B, 2, M, 3) are the person's and those people's. `given` (B, 6) says which of them there are.
    """
    described = _of_set(sets) * given[:, :4, None], _of_skin(skins) * given[:, 4:, None]
    return np.column_stack([each.reshape(len(sets), -1) for each in described]).astype(np.float32)


def _tints(colours: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(np.log(colours + 0.04), -1, 0)
    return np.stack([red - green, blue - green], axis=-1)


def _of_set(colours: np.ndarray) -> np.ndarray:
    grey, tints = colours.mean(axis=-1), _tints(colours)
    ranks = (LEVELS * (grey.shape[-1] - 1)).astype(int)
    levels = np.sqrt(np.sort(grey)[..., ranks])
    ordered = np.sort(colours, axis=-2)
    ends = ordered[..., ranks[[0, 3, -1]], :]
    # A camera uses its whole range, so where a channel ends says what has been done to it since.
    floor, ceiling = np.sqrt(ordered[..., 0, :]), ordered[..., -1, :]
    piled = np.sqrt((colours > ceiling[..., None, :] - 0.01).mean(axis=-2))
    strength = np.hypot(tints[..., 0], tints[..., 1])
    neutral = np.exp(-((strength / 0.25) ** 2))
    casts = []
    for weights in (neutral * grey**4 * (grey < 0.98), neutral, neutral * (1 - grey) ** 8, grey):
        casts.append((tints * weights[..., None]).sum(-2) / (weights.sum(-1)[..., None] + 0.02))
    tinted_ends = _tints(ends).reshape(*grey.shape[:-1], -1)
    colourful = np.sort(strength)[..., ranks[2:6]]
    present = np.ones_like(levels[..., :1])
    return np.concatenate(
        [
            4 * levels - 2.5,
            6 * tinted_ends,
            10 * np.concatenate(casts, -1),
            3 * colourful,
            8 * floor - 1,
            8 * ceiling - 7,
            8 * piled - 1,
            present,
        ],
        -1,
    )


def _of_skin(colours: np.ndarray) -> np.ndarray:
    """Its hue alone. How dark it is belongs to the person, and must not be corrected."""
    tint = 8 * (_tints(colours).mean(axis=-2) - (0.27, -0.15))
    return np.concatenate([tint, np.ones_like(tint[..., :1])], axis=-1)
