"""Choosing where the newcomer stands: in the user's box, or among the placement's proposals."""

from dataclasses import dataclass

import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Box
from wearwhere.hooks.poses import Pose, places_of
from wearwhere.plugins.person_insertion.group import Group
from wearwhere.plugins.person_insertion.judge import FAULTS, Places, floor_under, judge, nearness
from wearwhere.plugins.person_insertion.silhouette import Silhouette
from wearwhere.plugins.person_insertion.stature import SHORT_ADULT

PROPOSALS, NUDGED = 200, 40
NUDGES = [(x, 0) for x in (-0.16, -0.08, -0.03, 0.03, 0.08, 0.16)] + [
    (0, 0.06),
    (0, 0.14),
]  # metres
A_DRAW = 8  # consecutive seeds that share one draw, and take its distinct places best first
SIZES = (0.95, 1.04)  # against the neighbours: further off, a cut-out looks a giant or a doll
DISTINCT = (0.4, 0.1)  # metres
ACCEPTABLE = 3.0  # above the best place's cost
SHINS = 0.6  # metres by which someone who kneels back is shorter
SQUAT = 0.55  # the width over the height of a box that no whole figure fills


@dataclass(frozen=True, eq=False)
class Stand:
    """The person's photo goes to `zoom * point + shift`. The rest is as in a `Verdict`."""

    zoom: float
    shift: np.ndarray
    ahead: np.ndarray
    tabled: bool
    kneeling: bool
    shows: np.ndarray
    faults: dict[str, float]

    @classmethod
    def at(cls, body: Silhouette, group: Group, place: Places, order: str) -> Stand:
        verdict = judge(body, group, place, order)
        faults = {FAULTS[name]: float(costs[0]) for name, costs in verdict.faults.items()}
        hiding = verdict.ahead[0], verdict.tabled[0], place.kneeling[0], verdict.shows[0]
        return cls(float(place.zooms[0]), place.shifts[0], *hiding, faults)

    @property
    def cost(self) -> float:
        return sum(self.faults.values())

    def move(self, box: Box) -> Box:
        x, y = (self.zoom * (np.array(box[:2]) - 0.5) + self.shift + 0.5).tolist()
        return (x, y, self.zoom * box[2], self.zoom * box[3])


def proposals(context: Context, group: Group, box: Box | None, count: int, seed: int) -> list[Pose]:
    people = [stature.pose for stature in group.statures]
    drawn: list[Pose] = context.call(
        "placement", frame=group.photo.box, people=people, box=box, count=count, seed=seed
    )
    return drawn


def in_box(body: Silhouette, group: Group, box: Box, order: str) -> Stand:
    """From the box's top to its bottom. A squat box at the photo's foot holds the upper body."""
    x, y, width, height = box
    # A box of the whole figure's shape is the one that a result gave, moved.
    reshaped = abs(width / height * body.whole[3] / body.whole[2] - 1) > 0.03
    at_foot = reshaped and abs(y + height - group.photo.box[3]) < 0.02 * height
    figure = body.box if at_foot or (reshaped and width > SQUAT * height) else body.whole
    zoom = height / figure[3]
    if at_foot and width > SQUAT * height:
        zoom = max(zoom, min(width / figure[2], height / (0.6 * body.metre)))
    corner = np.array([x + (width - zoom * figure[2]) / 2, y])
    shift = corner - 0.5 - zoom * (np.array(figure[:2]) - 0.5)
    return Stand.at(body, group, Places(np.array([zoom]), shift[None], np.array([False])), order)


def among_group(context: Context, body: Silhouette, group: Group, order: str, seed: int) -> Stand:
    drawn = context.memo(
        (__name__, group, seed // A_DRAW),
        lambda: proposals(context, group, None, PROPOSALS, seed // A_DRAW),
    )
    places = _fitted(
        body, group, places_of(np.array([p.points for p in drawn]), np.ones((len(drawn), 17), bool))
    )
    if order == "front":
        places = places[~places.kneeling]
    costs = judge(body, group, places, order).costs
    best = np.argsort(costs)[:NUDGED].repeat(len(NUDGES))
    places, tried = places[np.r_[: len(costs), best]], np.arange(len(best)) + len(costs)
    nudges = np.resize(NUDGES, (len(best), 2)) * body.metre
    places.shifts[tried] += nudges * places.zooms[tried, None]
    costs = np.concatenate([costs, judge(body, group, places[tried], order).costs])

    necks, metres = places.move(body.neck[None])[:, 0], places.zooms * body.metre
    chosen: list[int] = []
    for gap in DISTINCT:
        free = costs < costs.min() + ACCEPTABLE
        while len(chosen) < A_DRAW:
            for other in chosen:
                free &= np.linalg.norm(necks - necks[other], axis=1) > gap * metres
            if not free.any():
                break
            chosen.append(int(np.where(free, costs, np.inf).argmin()))
    pick = chosen[seed % A_DRAW % len(chosen)]
    return Stand.at(body, group, places[np.array([pick])], order)


def _fitted(body: Silhouette, group: Group, proposed: np.ndarray) -> Places:
    """The places `proposed` (C, 3), for this person: as they are, on the ground, and kneeling."""
    necks = proposed[:, :2]
    weights = nearness(group, necks, np.full(len(necks), np.median(group.metres)))
    usual = np.exp(weights @ np.log(group.metres) / weights.sum(axis=1))
    metres = usual * np.clip((proposed[:, 2] / usual) ** 0.3, *SIZES)
    tall = (body.ground - body.neck[1]) / body.metre
    levels = [
        necks[:, 1] + max(SHORT_ADULT - tall, 0) * metres,
        floor_under(group, necks, metres) - tall * metres,
    ]
    if np.isfinite(group.floor):
        levels.append(group.floor + (SHINS - tall) * metres)
    zooms = np.tile(metres / body.metre, len(levels))
    at = np.column_stack([np.tile(necks[:, 0], len(levels)), np.concatenate(levels)])
    return Places(zooms, at - zooms[:, None] * body.neck, np.arange(len(at)) >= 2 * len(necks))
