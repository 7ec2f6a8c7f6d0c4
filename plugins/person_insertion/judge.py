"""What is wrong with each of many places for the newcomer, and who would stand before whom."""

from dataclasses import dataclass

import numpy as np

from wearwhere.core.imaging import box_holds
from wearwhere.plugins.person_insertion.group import Group
from wearwhere.plugins.person_insertion.silhouette import SPACING, Silhouette

CAMERA_HEIGHT = 1.3  # metres: the ground rises by this much of any loss of scale
HEADROOM = 0.06  # metres from the frame
TOGETHER, APART = 0.33, 0.6  # metres between necks
KNEES = 0.1  # metres above the floor that must be hidden, of someone who kneels
STOOP = 0.3  # metres off the ground that no stoop or step explains
GLANCE = 0.3  # the sine of a turn of the head
FAULTS = {
    "face": "there is no room for the newcomer's face to show",
    "hidden": "most of the newcomer is hidden or outside the photo",
    "covering": "the newcomer stands in somebody's way",
    "missing": "the place shows more of the newcomer than their photo does",
    "seat": "the newcomer sits in their own photo, and has nothing to sit on here",
    "ground": "it is not clear where the ground is",
    "furniture": "there is furniture where the newcomer stands",
    "apart": "the newcomer stands apart from the group",
    "away": "the newcomer looks away from the group",
}


@dataclass(frozen=True, eq=False)
class Places:
    """C ways to move the person's photo onto the scene: `zooms` times a point, plus `shifts`.

    Someone `kneeling` is behind a group on the floor, and ends there.
    """

    zooms: np.ndarray
    shifts: np.ndarray
    kneeling: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Places:
        return Places(self.zooms[rows], self.shifts[rows], self.kneeling[rows])

    def move(self, points: np.ndarray) -> np.ndarray:
        """`points` (P, 2) as (C, P, 2)."""
        return self.zooms[:, None, None] * points + self.shifts[:, None]

    def back(self, points: np.ndarray) -> np.ndarray:
        """The scene's `points` (P, 2) in the person's photo, (C, P, 2)."""
        return (points - self.shifts[:, None]) / self.zooms[:, None, None]


@dataclass(frozen=True, eq=False)
class Verdict:
    """`faults` holds costs (C,) by the keys of `FAULTS`.

    `ahead` (C, people) is whom the newcomer covers, `tabled` (C,) whether a table hides some of
    them, and `shows` (C, P) which of their points show.
    """

    faults: dict[str, np.ndarray]
    ahead: np.ndarray
    tabled: np.ndarray
    shows: np.ndarray

    @property
    def costs(self) -> np.ndarray:
        return np.sum(list(self.faults.values()), axis=0)


def grounds_beside(group: Group, metres: np.ndarray) -> np.ndarray:
    """(C, members): where each member says that the ground is, for someone of `metres` (C,)."""
    return group.grounds + CAMERA_HEIGHT * (metres[:, None] - group.metres)


def nearness(group: Group, necks: np.ndarray, metres: np.ndarray) -> np.ndarray:
    """Weights (C, members) that favour those who stand close to each of `necks` (C, 2)."""
    gaps = np.linalg.norm(group.necks - necks[:, None], axis=2) / metres[:, None]
    return 1 / (0.1 + gaps**2)


def floor_under(group: Group, necks: np.ndarray, metres: np.ndarray) -> np.ndarray:
    """(C,): the ground's y, from the feet that show if any do."""
    weights = nearness(group, necks, metres) * (group.footed | ~group.footed.any())
    return (grounds_beside(group, metres) * weights).sum(axis=1) / weights.sum(axis=1)


def judge(body: Silhouette, group: Group, places: Places, order: str) -> Verdict:
    count, metres = len(places.zooms), places.zooms * body.metre
    necks, grounds = (
        places.move(body.neck[None])[:, 0],
        places.zooms * body.ground + places.shifts[:, 1],
    )
    faces = places.back(group.faces.reshape(-1, 2)).reshape(count, *group.faces.shape)
    on_faces = body.holds(faces).any(axis=2)
    lead = np.ones(on_faces.shape)  # far ahead of every passer-by
    lead[:, : len(group.members)] = _lead(group, necks, metres, grounds)
    kneeling = places.kneeling
    lead[kneeling, : len(group.members)] = -1
    ahead = np.full(on_faces.shape, order == "front") if order != "auto" else lead > 0
    ahead[:, len(group.members) :] = True
    blocking = ahead & on_faces
    if order != "front":
        ahead &= ~on_faces

    points = places.move(body.points)
    inside = box_holds(group.photo.box, points)
    owners = group.at(group.owners, points) * inside
    behind = np.column_stack([np.zeros(count, bool), ~ahead])[np.arange(count)[:, None], owners]
    at_table = inside & group.at(group.tables, points)
    height = (group.floor - points[..., 1]) / metres[:, None]
    # A table hides whoever is not nearer than all of the group.
    tabled = np.full(count, order != "front")
    if order == "auto":
        tabled &= ~ahead[:, : len(group.members)].all(axis=1)
    shows = inside & ~behind & ~(at_table & tabled[:, None]) & ~(kneeling[:, None] & (height < 0))

    def share(mask: np.ndarray, of: np.ndarray) -> np.ndarray:
        return mask[:, of].sum(axis=1) / max(of.sum(), 1)

    def area(mask: np.ndarray) -> np.ndarray:
        return mask.sum(axis=1) * SPACING**2

    sideways = (points[..., 0] < 0) | (points[..., 0] >= group.photo.box[2])
    room = HEADROOM * metres[:, None]
    cramped = (points[..., 1] < room) | (
        np.minimum(points[..., 0], group.photo.box[2] - points[..., 0]) < room
    )
    faults = {
        "face": 60 * share(~shows, body.face)
        + 5 * share(~shows, body.head)
        + 40 * share(points[..., 1] < 0, body.head)
        + 12 * share(sideways, body.head)
        + 6 * share(cramped, body.head),
        "hidden": 4 * share(~shows, body.bust) ** 2 + 3 * share(sideways, body.bust),
        "covering": 6 * area(shows & (owners > 0))
        + (blocking * (1 + 14 * lead.clip(0, 1))).sum(axis=1)
        + 2.5 * body.holds(places.back(group.air)).any(axis=1),
        "missing": 60 * area(shows & body.missing),
        "seat": 40 * area(shows & (body.points[:, 1] > body.seat)),
    }
    if group.members:
        gaps = (np.linalg.norm(group.necks - necks[:, None], axis=2) / metres[:, None]).min(axis=1)
        faults["apart"] = ((gaps - APART).clip(0) / 0.5) ** 2 + (
            (TOGETHER - gaps).clip(0) / 0.12
        ) ** 2
        inward = np.tanh((group.necks[:, 0] - necks[:, :1]) / metres[:, None] / APART).mean(axis=1)
        faults["away"] = 2 * (-body.gaze * inward - GLANCE).clip(0)
        # Whoever is behind a sitter is not in front of the seat, wherever their feet seem to be.
        sitters = np.flatnonzero([stature.on_a_seat for stature in group.statures]) + 1
        clear = grounds * ~(behind & np.isin(owners, sitters)).any(axis=1)
        in_a_seat = group.at(group.seats, points) > clear[:, None]
        faults["furniture"] = 20 * area(shows & (at_table | in_a_seat)) + 3 * area(at_table)
        standing = (3 * share(shows, body.soles)).clip(0, 1)
        faults["ground"] = np.where(
            kneeling,
            0.5 + 200 * area(shows & (height < KNEES)),
            _off_the_ground(group, necks, metres, grounds, standing),
        )
    return Verdict(faults, ahead, tabled & (at_table.any(axis=1) | kneeling), shows)


def _lead(group: Group, necks: np.ndarray, metres: np.ndarray, grounds: np.ndarray) -> np.ndarray:
    """(C, members): above 0 where the newcomer is nearer the camera, and 1 where clearly so."""
    by_feet = (grounds[:, None] - group.grounds) / metres[:, None] / 0.15 - 0.2
    # Without feet: the front row is larger, and its heads are lower.
    lower = (necks[:, 1:] - group.necks[:, 1]) / metres[:, None]
    by_size = 4 * np.log(metres[:, None] / group.metres) + 1.5 * lower - 0.45
    return np.where(group.footed, by_feet, by_size)


def _off_the_ground(
    group: Group, necks: np.ndarray, metres: np.ndarray, grounds: np.ndarray, standing: np.ndarray
) -> np.ndarray:
    """Feet that show must be on the floor. Hidden ones need only agree with somebody near."""
    floating = np.abs(grounds - floor_under(group, necks, metres)) / metres / 0.04
    unlike = np.full(len(necks), 2.0)
    if group.footed.any():
        beside = [(x, -0.02) for x in (-0.3, -0.22, 0.22, 0.3)] + [(0, 0.05)]
        theirs = (
            np.column_stack([group.necks[:, 0], group.grounds])[:, None]
            + group.metres[:, None, None] * beside
        )
        floors = group.at(group.scenery, theirs[group.footed].reshape(-1, 2))
        under = np.column_stack([necks[:, 0], grounds])[:, None] + metres[:, None, None] * [
            (-0.1, 0),
            (0.1, 0),
        ]
        differences = np.linalg.norm(group.at(group.scenery, under)[:, :, None] - floors, axis=3)
        unlike = (differences.min(axis=2).mean(axis=1) / 14).clip(0, 3)
    misses = np.abs(grounds[:, None] - grounds_beside(group, metres)) / metres[:, None]
    gaps = np.abs(group.necks[:, 0] - necks[:, :1]) / metres[:, None]
    sunk = 2.2 * np.log1p((misses / 0.14) ** 2) + 30 * (misses - STOOP).clip(0)
    sunk = (sunk + 0.5 * (gaps - APART).clip(0)).min(axis=1)
    return standing * (np.minimum(floating**2, 12) + unlike) + (1 - standing) * sunk
