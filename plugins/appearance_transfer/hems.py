"""A hem that nobody photographed runs level, from where it was last seen."""

import numpy as np

from wearwhere.core.imaging import area_around, grown, spread_nearest
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import SLEEVED, Label, among
from wearwhere.plugins.appearance_transfer.bones import ARMS
from wearwhere.plugins.appearance_transfer.sections import LOWER

SHORTEST, STEP, MOST = 0.07, 0.025, 0.09  # metres: of a hem; between columns; that it may move
SAG = 0.05  # of its length


def with_level_hems(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W), with the waves taken out of each invented hem on the trunk or the legs."""
    layout, metre = layout.copy(), target.metre
    sleeves = among(warp.sections(layout.shape), (*ARMS[0], *ARMS[1]))
    guessed = ~warp.photographed(layout.shape)
    for over, under in (
        (SLEEVED, LOWER),
        (SLEEVED | {Label.SKIRT}, {Label.LEGS}),
        ({Label.SKIRT}, {Label.BOTTOM}),
    ):
        upper, lower = among(layout, over & moved) & ~sleeves, among(layout, under)
        hems = upper & np.roll(lower, -1, axis=0)
        if not (hems & guessed).any():
            continue
        area = area_around(hems, MOST * metre)
        upper, lower, hems, labels = upper[area], lower[area], hems[area], layout[area]
        rows = _levelled(hems, grown(guessed[area], 2), metre)
        y = np.arange(len(hems))[:, None]
        longer = lower & (y > rows[0]) & (y <= rows[1])
        shorter = upper & (y <= rows[0]) & (y > rows[1]) & grown(guessed[area], 2)
        labels[longer] = spread_nearest(labels, upper)[longer]
        labels[shorter] = spread_nearest(labels, lower)[shorter]
    return layout


def _levelled(hems: np.ndarray, guessed: np.ndarray, metre: float) -> np.ndarray:
    """(2, W): the row of the lowest of the mask `hems` in each column, and where it should be."""
    rows = np.tile(len(hems) - 1 - hems[::-1].argmax(axis=0), (2, 1))
    columns = np.flatnonzero(hems.any(axis=0))
    ends = (np.diff(columns) > STEP * metre) | (np.abs(np.diff(rows[0, columns])) > STEP * metre)
    for run in np.split(columns, np.flatnonzero(ends) + 1):
        if len(run) < SHORTEST * metre:
            continue
        old = rows[0, run]
        seen = ~guessed[old, run]
        if seen.sum() > 3:
            level = np.interp(run, run[seen], old[seen])
        else:  # it goes round a body, and is seen from above
            arc = np.linspace(-1, 1, len(run)) ** 2 - 0.3
            level = np.percentile(old, 70) - SAG * len(run) * arc
        if (level - old).max() < MOST * metre and (old - level).mean() < STEP / 2 * metre:
            rows[1, run] = np.round(level)
    return rows
