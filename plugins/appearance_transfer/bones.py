"""A fitted body as flat shapes on its working grid: a capsule for each bone, and the trunk."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from wearwhere.core.imaging import Area, area_grid, area_of, box_around, distance_to, hull_of
from wearwhere.hooks.figures import FOREARMS, Figure, Section
from wearwhere.hooks.labels import (
    ANKLES,
    HIPS,
    KNEES,
    LIMB_OF_PART,
    SIDES,
    TOES,
    Label,
    Limb,
    Part,
    among,
)

ARMS = tuple((Section[f"{side}_UPPER_ARM"], Section[f"{side}_FOREARM"]) for side in SIDES)
LEGS = tuple((Section[f"{side}_THIGH"], Section[f"{side}_SHIN"]) for side in SIDES)
SHINS = (Section.LEFT_SHIN, Section.RIGHT_SHIN)
FEET = (Section.LEFT_FOOT, Section.RIGHT_FOOT)
BELOW_HIPS = [*KNEES, *ANKLES, *TOES]
_ENDS = {"UPPER_ARM": "FOREARM", "FOREARM": "HAND", "THIGH": "SHIN", "SHIN": "FOOT", "FOOT": "TOES"}
SHORTEST = 0.3  # of its true length: a bone that points at the camera still needs a direction
FACING, HAND = 40, 0.08  # degrees from the camera; metres from a wrist
BEHIND = 0.25  # metres beyond the hips, from which a wrist is surely behind them
BARE = 0.6  # a share of a forearm
WAIST, CROTCH = -0.24, 0.16  # in trunk lengths below the hips


@dataclass(frozen=True, eq=False)
class Bone:
    """From `start`, `length` pixels along the unit vector `along`. `radii` are at its two ends."""

    start: np.ndarray
    along: np.ndarray
    length: float
    true_length: float
    radii: tuple[float, float] = (0, 0)

    @classmethod
    def between(cls, start: np.ndarray, end: np.ndarray, true_length: float) -> Bone:
        along = end - start + np.array([0, 1e-3], np.float32)
        length = float(np.hypot(*along))
        return cls(start, along / length, max(length, SHORTEST * true_length), true_length)

    @property
    def end(self) -> np.ndarray:
        return self.start + self.length * self.along

    @property
    def across(self) -> np.ndarray:
        """The image's right, for a bone that points down."""
        return np.array([self.along[1], -self.along[0]])

    @property
    def frame(self) -> np.ndarray:
        """(2, 2): turns a vector of the grid into one along and across."""
        return np.array([self.along, self.across])

    def coordinates(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels along and across the bone, for `points` (..., 2)."""
        flat = np.ascontiguousarray(points, np.float32).reshape(-1)
        along, across = _in_frame(flat, *np.array([*self.start, *self.along], np.float32))
        return along.reshape(points.shape[:-1]), across.reshape(points.shape[:-1])

    def gap(self, points: np.ndarray) -> np.ndarray:
        """Pixels outside the capsule; negative within."""
        along, across = (each.ravel() for each in self.coordinates(points))
        shape = np.array([self.length, *self.radii], np.float32)
        return _outside_capsule(along, across, *shape).reshape(points.shape[:-1])

    def area(self, margin: float, shape: tuple[int, ...]) -> Area:
        return area_of(box_around(np.array([self.start, self.end]), margin), shape)

    def capsule(self, shape: tuple[int, ...]) -> tuple[Area, np.ndarray]:
        """Its area in a grid of that `shape`, and its mask there."""
        area = self.area(max(self.radii), shape)
        return area, self.gap(area_grid(area)) < 0


@njit(cache=True, nogil=True)
def _in_frame(points: np.ndarray, left: float, top: float, dx: float, dy: float) -> np.ndarray:
    """(2, N) for `points` (2 N,), which are x, y, x, y."""
    frame = np.empty((2, len(points) // 2), np.float32)
    along, across = frame[0], frame[1]
    for n in range(len(along)):
        x, y = points[2 * n] - left, points[2 * n + 1] - top
        along[n], across[n] = x * dx + y * dy, x * dy - y * dx
    return frame


@njit(cache=True, nogil=True, fastmath=True)
def _outside_capsule(
    along: np.ndarray, across: np.ndarray, length: float, first: float, last: float
) -> np.ndarray:
    beside = np.minimum(np.maximum(along, np.float32(0)), length)
    radius = first + beside * ((last - first) / length)
    gap: np.ndarray = np.sqrt((along - beside) ** 2 + across**2) - radius
    return gap


class Skeleton:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        fit = figure.fit
        self.points = figure.project(fit.vertices)
        self.joints = figure.project(fit.joints)
        self.limbs = LIMB_OF_PART[fit.surface.parts]
        hips = fit.joints[HIPS].mean(axis=0)
        self.spine = self._between(fit.joints[Part.NECK.joint], hips)

    @cached_property
    def bones(self) -> dict[Section, Bone]:
        return {s: self._bone(s) for s in sorted((*ARMS[0], *ARMS[1], *LEGS[0], *LEGS[1], *FEET))}

    def level(self, points: np.ndarray) -> np.ndarray:
        """How far `points` (..., 2) are below the hips, in trunk lengths: the neck is at -1."""
        return self.spine.coordinates(points)[0] / self.spine.length - 1

    @cached_property
    def faces_camera(self) -> bool:
        left, right = self.joints[[Part.LEFT_UPPER_ARM.joint, Part.RIGHT_UPPER_ARM.joint]]
        return bool((left - right) @ self.spine.across > 0)

    @cached_property
    def trunk(self) -> np.ndarray:
        """The outline of the neck and the trunk down to the crotch, whatever hides them."""
        parts = self.figure.fit.surface.parts
        level = self.level(self.points)
        thighs = among(parts, (Part.LEFT_THIGH, Part.RIGHT_THIGH)) & (level < CROTCH)
        body = ((self.limbs == Limb.TRUNK) & (parts != Part.NECK)) | thighs
        mask = np.zeros(self.figure.window.shape, bool)
        bands = [body & (abs(level - middle) < 0.25) for middle in np.arange(-1, 0.3, 0.2)]
        for band in [parts == Part.NECK, *bands]:
            mask |= hull_of(self.points[band], mask.shape)
        return mask

    @cached_property
    def trunk_gap(self) -> np.ndarray:
        """Pixels outside the trunk."""
        return distance_to(self.trunk)

    def mirrored(self, points: np.ndarray) -> np.ndarray:
        """`points` (..., 2), reflected in the breastbone or the backbone."""
        fit = self.figure.fit
        rest, levels = fit.surface.rest, self.level(self.points)
        trunk = self.limbs == Limb.TRUNK
        facing = (rest[:, 2] < rest[trunk, 2].mean()) == self.faces_camera
        middle = trunk & facing & (np.abs(rest[:, 0]) < 0.02)
        line = np.polyfit(levels[middle], self.spine.coordinates(self.points[middle])[1], 1)
        level, across = self.level(points), self.spine.coordinates(points)[1]
        offsets = across - np.polyval(line, level.clip(-1, 0))
        return (points - 2 * offsets[..., None] * self.spine.across).astype(np.float32)

    @cached_property
    def order(self) -> list[Section]:
        """The sections from back to front."""
        legs = [(*leg, foot) for leg, foot in zip(LEGS, FEET, strict=True)]
        if self._left_leg_in_front():
            legs.reverse()
        arms = [section for pair in zip(*ARMS, strict=True) for section in pair]
        behind = [section for section in arms if not self._before_trunk(section)]
        # An elbow before the trunk could not have its forearm behind it.
        behind[:0] = [
            up for up, low in ARMS if low in behind and up not in behind and self.crosses_trunk(up)
        ]
        in_front = [section for section in arms if section not in behind]
        upper = [section for section in in_front if section in arms[:2]]
        lower = in_front[len(upper) :]
        return [*behind, *legs[0], *legs[1], Section.TRUNK, *upper, Section.HEAD, *lower]

    def in_front(self, section: Section) -> bool:
        return self.order.index(section) > self.order.index(Section.TRUNK)

    def crosses_trunk(self, section: Section) -> bool:
        """Whether the bone's far end lies on the trunk."""
        bone = self.bones[section]
        point = bone.start + 0.8 * bone.length * bone.along
        x, y = point.astype(int).clip(0, np.array(self.trunk.shape[::-1]) - 1)
        return bool(self.trunk[y, x])

    def _between(self, start: np.ndarray, end: np.ndarray) -> Bone:
        true_length = float(np.linalg.norm(end - start)) * self.figure.metre
        return Bone.between(self.figure.project(start), self.figure.project(end), true_length)

    def _bone(self, section: Section) -> Bone:
        side, _, name = section.name.partition("_")
        part, fit = Part[section.name], self.figure.fit
        bone = self._between(
            fit.joints[part.joint], fit.joints[Part[f"{side}_{_ENDS[name]}"].joint]
        )
        along, across = bone.coordinates(self.points[fit.surface.parts == part])
        order = np.argsort(along)
        first, last = (float(np.ptp(across[half])) / 2 for half in np.array_split(order, 3)[::2])
        return Bone(bone.start, bone.along, bone.length, bone.true_length, (first, 0.85 * last))

    def _votes(self, area: Area, where: np.ndarray, limb: Limb) -> float:
        """The share of `where` that shows `limb`. The parser judges depth better than the fit."""
        parsed, fitted = (
            float((LIMB_OF_PART[parts[area][where]] == limb).sum())
            for parts in (self.figure.parts, self.figure.raster.parts)
        )
        return (2 * parsed + fitted) / (3 * max(int(where.sum()), 1))

    def _before_trunk(self, section: Section) -> bool:
        bone, joints = self.bones[section], self.figure.fit.joints
        if section in FOREARMS and abs(self.figure.fit.yaw()) < FACING:
            reach = HAND * self.figure.metre
            wrist = area_of(box_around(bone.end[None], reach), self.trunk.shape)
            if (self.figure.labels[wrist] == Label.HANDS).sum() > reach**2 / 3:
                return True  # its hand shows
            hand = Part[section.name.replace("FOREARM", "HAND")]
            if joints[hand.joint, 2] > joints[0, 2] + BEHIND:
                return False
            # Sleeves come in pairs, so a forearm that shows none of the other's skin is hidden.
            own, other = self._bare[section], self._bare[FOREARMS[section == FOREARMS[0]]]
            if other > BARE > 5 * own and self.crosses_trunk(section):
                return False
        area, capsule = bone.capsule(self.trunk.shape)
        overlap = capsule & self.trunk[area]
        if overlap.sum() <= 0.3 * capsule.sum():
            return True
        bare = among(self.figure.labels[area][overlap], (Label.SKIN, Label.HANDS)).mean()
        limb = Limb(LIMB_OF_PART[Part[section.name]])
        return bool(self._votes(area, overlap, limb) + bare > 0.3)

    @cached_property
    def _bare(self) -> dict[Section, float]:
        """The share of each forearm's lower half that shows skin."""
        shares = {}
        for forearm in FOREARMS:
            bone = self.bones[forearm]
            area, capsule = bone.capsule(self.trunk.shape)
            lower = capsule & (bone.coordinates(area_grid(area))[0] > bone.length / 2)
            skin = among(self.figure.labels[area][lower], (Label.SKIN, Label.HANDS))
            shares[forearm] = float(skin.sum() / max(len(skin), 1))
        return shares

    def _left_leg_in_front(self) -> bool:
        lead = 0.0
        for left, right in zip(*LEGS, strict=True):
            area, capsule = self.bones[left].capsule(self.trunk.shape)
            both = capsule & (self.bones[right].gap(area_grid(area)) < 0)
            shares = [self._votes(area, both, limb) for limb in (Limb.LEFT_LEG, Limb.RIGHT_LEG)]
            lead += both.sum() * (shares[0] - shares[1])
        return lead > 0
