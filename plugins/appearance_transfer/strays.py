"""Cloth that lies beside a piece and is labelled like it, but is no part of it."""

import numpy as np

from wearwhere.core.imaging import Area, grown, touching, without_specks
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import LIMB_OF_PART, Label, Limb, among
from wearwhere.plugins.appearance_transfer.bones import LEGS, Skeleton

CARRIED, SNUG = 0.05, 0.025  # metres from the legs


def carried(skeleton: Skeleton, hanging: np.ndarray, area: Area) -> np.ndarray:
    """What hangs out on one side of the legs alone is a bag, or a coat over the arm."""
    figure, margin = skeleton.figure, CARRIED * skeleton.figure.metre
    body = skeleton.trunk[area] | (LIMB_OF_PART.take(figure.raster.parts[area]) >= Limb.LEFT_LEG)
    columns = np.arange(body.shape[1])
    left, right = body.argmax(axis=1), len(columns) - body[:, ::-1].argmax(axis=1)
    on_left = columns < (left + right)[:, None] / 2
    beyond = (columns < left[:, None] - margin) | (columns > right[:, None] + margin)
    # Whatever hides the other side may hide the rest of a real garment.
    other = hanging | figure.blocked[area] | (figure.labels[area] == Label.BAG)
    lefts, rights = ((other & side).any(axis=1)[:, None] for side in (on_left, ~on_left))
    out = hanging & beyond & np.where(on_left, ~rights, ~lefts) & body.any(axis=1)[:, None]
    out = without_specks(out, (2 * margin) ** 2)
    return hanging & grown(out, 2 * margin) & ~body if out.any() else out


def of_the_other_leg(
    own: np.ndarray,
    sections: np.ndarray,
    leg: tuple[Section, Section],
    gap: np.ndarray,
    metre: float,
) -> np.ndarray:
    """Where two legs meet, one reaches no further from its flesh than it does in the open."""
    other = among(sections, LEGS[leg == LEGS[0]])
    meeting, free = (own & grown(beside, 1) for beside in (other, sections == 0))
    if not meeting.any() or not free.any():
        return meeting
    ease = max(np.median(gap[free]), 0) + 0.008 * metre
    snug = ease < SNUG * metre  # wide trousers hang where they like
    return touching(own & (gap > ease), meeting) & grown(other, 0.1 * metre) & snug
