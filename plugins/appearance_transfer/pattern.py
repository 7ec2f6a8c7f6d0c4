"""Cutting a dressed figure into pieces, each continued beneath whatever lay over it."""

from collections.abc import Sequence
from threading import Lock

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Area,
    area_around,
    area_grid,
    distances_from,
    grown,
    spread_into,
    spread_nearest,
    touching,
)
from wearwhere.hooks.figures import Figure, Piece, Section
from wearwhere.hooks.labels import (
    BARE,
    GARMENTS,
    SKIRTED,
    SLEEVED,
    IndexMap,
    Label,
    Labels,
    Part,
    among,
)
from wearwhere.plugins.appearance_transfer.beneath import beneath_on_trunk
from wearwhere.plugins.appearance_transfer.bones import (
    ARMS,
    CROTCH,
    FEET,
    LEGS,
    SHINS,
    WAIST,
    Skeleton,
)
from wearwhere.plugins.appearance_transfer.sections import LOWER, assign_sections
from wearwhere.plugins.appearance_transfer.stains import Stains
from wearwhere.plugins.appearance_transfer.strays import carried, of_the_other_leg

# From the skin outward.
_WORN = [Label.FACE, Label.SHOES, Label.BOTTOM, Label.SKIRT, Label.DRESS, Label.TOP, Label.BELT]
_WORN += [Label.OUTER, Label.SCARF, Label.ACCESSORIES, Label.HAIR, Label.HEADWEAR, Label.BAG]
RANK = np.zeros(len(Label), np.uint8)
RANK[_WORN] = np.arange(1, len(_WORN) + 1)
LIMB_OF_SECTION = {section: limb for limb in (*ARMS, *LEGS) for section in limb}
_BESIDE: dict[Section, tuple[Section, ...]] = {s: (Section.TRUNK,) for arm in ARMS for s in arm}
_BESIDE[Section.TRUNK] = (*ARMS[0], *ARMS[1])
STEPS_A_BONE, BARE_STEPS = 14, 4
SHOWS = 0.2  # of the widest step
WIDEST_CHEST, FLARE = 0.1, 0.6  # metres from the trunk, and more for each trunk length down
SIDE_ON = 25  # degrees from a profile
STROKE = 0.02  # metres
INK = 45  # levels by which a stroke stands out
OVERLAP = 0.05  # metres by which neighbouring pieces share cloth, so that no seam opens


class Pattern:
    def __init__(self, context: Context, figure: Figure) -> None:
        self._context, self.figure = context, figure
        self.skeleton = Skeleton(figure)
        self.sections = context.stored(self._assigned, figure, hooks=["part_feet"])
        self._areas = np.bincount(figure.labels.ravel(), minlength=len(Label))
        self._side_on = abs(abs(figure.fit.yaw()) - 90) < SIDE_ON
        self._staining = Lock()
        self.worn = {label for label in Label if self._areas[label]}

    @classmethod
    def of(cls, context: Context, figure: Figure) -> Pattern:
        return context.memo((__name__, figure), lambda: cls(context, figure))

    def _assigned(self) -> np.ndarray:
        sections, figure = assign_sections(self.skeleton), self.figure
        parted: IndexMap = self._context.call("part_feet", figure=figure, sections=sections)
        return parted.on(figure.window)

    def pieces(self, sections: Sequence[Section], lifted: frozenset[Label]) -> dict[Section, Piece]:
        """These with the `lifted` labels taken off them. Each one's field is its own place."""

        def clean(section: Section) -> tuple[Area, np.ndarray, np.ndarray]:
            area, labels, shown = self.cut(section, lifted)
            if section != Section.HEAD and section not in FEET:
                shown = self.unstained(area, shown, lifted, _BESIDE.get(section, ()))
            return area, labels, shown

        context, window = self._context, self.figure.window
        inputs = self.figure, sections, sorted(lifted)
        cut = context.stored(
            lambda: context.each(clean, sections), *inputs, hooks=["complete_labels"]
        )
        return {
            section: Piece(section, area, labels, shown, window.to_photo(area_grid(area)))
            for section, (area, labels, shown) in zip(sections, cut, strict=True)
        }

    def cut(
        self, section: Section, lifted: frozenset[Label], complete: bool = True
    ) -> tuple[Area, np.ndarray, np.ndarray]:
        """A piece's area, its labels, and what shows of them, stains and all.

        Unless `complete`, a trunk is guessed only beneath the garments that are `lifted`.
        """
        if section == Section.TRUNK:
            return self._trunk(lifted, complete)
        return (self._limb if section in LIMB_OF_SECTION else self._extremity)(section, lifted)

    def undressed(self, section: Section, taken_off: frozenset[Label]) -> np.ndarray:
        """The labels (H, W) that a section wears beneath what is `taken_off`."""
        # What a hand, hair or a bag hid need be guessed only if that is taken off too.
        things = self._areas[list(taken_off - SLEEVED - LOWER - {Label.SHOES})].any()
        area, labels, _ = self.cut(section, taken_off, complete=bool(things))
        whole = np.zeros_like(self.figure.labels)
        whole[area] = labels
        return whole

    def unstained(
        self,
        area: Area,
        shown: np.ndarray,
        lifted: frozenset[Label],
        beside: tuple[Section, ...] = (),
    ) -> np.ndarray:
        """The mask `shown`, less the marks of what was `lifted` and of the sections `beside`."""
        with self._staining:  # two pieces are cut at once, and would both look for them
            stains = self._context.memo((Stains, self, lifted), lambda: Stains(self.figure, lifted))
        return stains.clean_in(area, shown, among(self.sections[area], beside) & ~shown)

    def hand(self, forearm: Section, area: Area = np.s_[:, :]) -> np.ndarray:
        """The mask over `area` of what shows of its hand."""
        return np.asarray(
            (self.figure.labels[area] == Label.HANDS) & (self.sections[area] == forearm)
        )

    def is_plain(self, piece: Piece) -> bool:
        """Whether it has no marks that could be lettering, so that it may be mirrored."""
        metre, cloth = self.figure.metre, grown(piece.shown & among(piece.labels, GARMENTS), -3)
        grey = cv2.cvtColor(self.figure.pixels[piece.area], cv2.COLOR_RGB2GRAY)
        marks = cv2.absdiff(grey, cv2.medianBlur(grey, 2 * round(STROKE * metre) + 1)) > INK
        return bool(np.count_nonzero(marks & cloth) < (STROKE * metre) ** 2 / 2)

    def in_view(self, lifted: frozenset[Label], area: Area) -> tuple[np.ndarray, np.ndarray]:
        """Over `area`: the masks of the trunk that shows, and of the legs below it that do."""
        labels, sections = self.figure.labels[area], self.sections[area]
        level, stays = self.skeleton.level(area_grid(area)), ~among(labels, lifted)
        on_legs = sections >= Section.LEFT_THIGH
        at_armhole = among(sections, [arm[0] for arm in ARMS]) & (level < -0.72)
        at_armhole &= self.skeleton.trunk_gap[area] < 0.02 * self.figure.metre
        at_armhole &= (labels != Label.SKIN) | (not self._side_on)
        own = (sections == Section.TRUNK) | at_armhole
        own |= on_legs & (labels == Label.BOTTOM) & (level < CROTCH)
        return own & stays, on_legs & stays

    def _trunk(
        self, lifted: frozenset[Label], complete: bool
    ) -> tuple[Area, np.ndarray, np.ndarray]:
        skeleton, metre = self.skeleton, self.figure.metre
        area = area_around((self.sections == Section.TRUNK) | skeleton.trunk, OVERLAP * metre)
        labels, gap = self.figure.labels[area], skeleton.trunk_gap[area]
        level = skeleton.level(area_grid(area))
        shown, legs = self.in_view(lifted, area)
        # Cloth that is cut off from the rest is the parser's mistake, most often a piece of bag.
        cloth = shown & among(labels, SLEEVED | LOWER)
        stray = cloth & ~touching(cloth, gap < 0.03 * metre)
        tops = shown & (labels == Label.TOP)
        stray |= tops & ~touching(tops, level < 0)
        if stray.sum() < 0.2 * cloth.sum():
            shown &= ~stray

        hanging = shown & (level > WAIST) & among(labels, GARMENTS - {Label.BOTTOM})
        shown &= ~carried(skeleton, hanging, area)
        visible, figure = shown | legs, self.figure
        covers = (figure.labels > 0) | figure.blocked
        covers[area] &= ~visible
        beneath = labels.copy()
        if complete:
            completed: Labels = self._context.call("complete_labels", figure=figure, hidden=covers)
            beneath = completed.on(figure.window)[area].copy()
        for garment in lifted & (SLEEVED | LOWER):  # only what is worn inside it can be under it
            inner = visible & (RANK.take(labels) < RANK[garment])
            if (under := labels == garment).any():
                np.copyto(beneath, beneath_on_trunk(labels, inner, level, metre), where=under)
        if self._side_on:  # turned to the front, the armhole would be a hole in the chest
            arms = among(self.sections[area], (*ARMS[0], *ARMS[1])) & (beneath == Label.SKIN)
            np.copyto(beneath, spread_into(labels, shown, arms), where=arms & shown.any())
        slack = (0.025 if (labels[shown] == Label.OUTER).any() else 0.01) * metre
        close = gap <= np.where(level < -0.9, 0.005 * metre, slack)
        # Most neighbours are behind, where they hide nothing.
        loose = among(beneath, GARMENTS - {Label.BOTTOM}) & ~figure.others[area] & (level > WAIST)
        hidden = covers[area] & (close | loose & ~among(labels, lifted & (SLEEVED | LOWER)))
        result = np.where(hidden, beneath, labels * shown)
        # Far from the chest, cloth is a sleeve that the fit missed. From the waist it may flare.
        hangs = gap < (WIDEST_CHEST + FLARE * (level - WAIST).clip(0)) * metre
        hangs |= ~among(result, SLEEVED)
        return area, result * hangs, shown & hangs

    def _limb(
        self, section: Section, lifted: frozenset[Label]
    ) -> tuple[Area, np.ndarray, np.ndarray]:
        limb, metre = LIMB_OF_SECTION[section], self.figure.metre
        bone, joint = self.skeleton.bones[section], self.skeleton.bones[limb[1]].start
        area = bone.area(0.22 * metre, self.sections.shape)
        labels, sections, grid = self.figure.labels[area], self.sections[area], area_grid(area)
        own = sections == section
        at_joint = distances_from(joint, area) < 0.16 * metre
        along = bone.coordinates(grid)[0]
        within = (along > -OVERLAP * metre) & (along < bone.length + OVERLAP * metre)
        gap = bone.gap(grid)
        own |= (
            among(sections, limb)
            & at_joint
            & within
            & ((gap < 0.01 * metre) | self._straight(limb))
        )
        if limb in LEGS:
            under = self.skeleton.bones[LEGS[limb == LEGS[0]][limb.index(section)]].gap(grid) < 0
            theirs = of_the_other_leg(own, sections, limb, gap, under, metre)
            own &= ~(theirs & ((section in SHINS) | (labels == Label.LEGS)))  # trousers meet above
        shown = own & ~among(labels, lifted)

        profile = self._profile(limb, lifted)[limb.index(section)]
        steps = (along * (STEPS_A_BONE / bone.length)).astype(int)
        beneath = profile.take(steps, mode="clip")
        if limb in ARMS:  # skin well up a sleeve is the other hand
            sleeved = among(beneath, SLEEVED) & among(profile.take(steps + 3, mode="clip"), SLEEVED)
            sleeved &= (section == limb[0]) | ((steps < STEPS_A_BONE - 4) & (labels == Label.HANDS))
            shown &= ~(sleeved & among(labels, (Label.SKIN, Label.HANDS)))
        beside = (
            (labels > 0) & ~among(sections, FEET)
            | among(labels, lifted)
            | self.figure.blocked[area]
        )
        # Cloth beside a bare limb is the fit's error, not a cover, if the limb shows at that spot.
        excess = (
            (beneath != labels) & among(labels, GARMENTS - lifted) & grown(shown, 0.015 * metre)
        )
        hidden = beside & ~shown & (gap < 0.004 * metre) & ~(excess & (limb in ARMS))
        if limb in ARMS and self.skeleton.in_front(section):  # so the trunk hides none of it
            hidden &= (sections != Section.TRUNK) | ~among(labels, SLEEVED - lifted)
        hidden &= along < bone.length if section == limb[1] else along > 0
        if section in SHINS:  # it runs on into the shoe, which may be the other
            hidden |= among(sections, FEET) & grown(shown, OVERLAP * metre) & (gap < 0)
        return area, np.where(hidden, beneath, labels * shown), shown

    def _straight(self, limb: tuple[Section, Section]) -> bool:
        upper, lower = (self.skeleton.bones[section] for section in limb)
        return bool(upper.along @ lower.along > 0.65)

    def _votes(self, limb: tuple[Section, Section], lifted: frozenset[Label]) -> np.ndarray:
        """(2 STEPS_A_BONE, labels): the pixels that show of each, at each step down the limb."""
        return self._context.memo(
            (Pattern._votes, self, limb, lifted), lambda: self._count(limb, lifted)
        )

    def _count(self, limb: tuple[Section, Section], lifted: frozenset[Label]) -> np.ndarray:
        votes = []
        for section in limb:
            bone = self.skeleton.bones[section]
            area, capsule = bone.capsule(self.sections.shape)
            grid, labels = area_grid(area), self.figure.labels[area]
            counted = (self.sections[area] == section) | (among(labels, SKIRTED) & (limb in LEGS))
            counted &= capsule & among(labels, (SLEEVED | LOWER | BARE) - lifted)
            steps = bone.coordinates(grid)[0][counted] * (STEPS_A_BONE / bone.length)
            cells = steps.astype(int).clip(0, STEPS_A_BONE - 1) * len(Label) + labels[counted]
            votes.append(np.bincount(cells, minlength=STEPS_A_BONE * len(Label)))
        return np.reshape(votes, (-1, len(Label)))

    def _profile(self, limb: tuple[Section, Section], lifted: frozenset[Label]) -> np.ndarray:
        """(2, STEPS_A_BONE): what the limb wears along each bone, hidden stretches included."""
        is_arm, votes = limb in ARMS, self._votes(limb, lifted)
        if not is_arm:  # where one leg is hidden, it wears what the other does
            other = self._votes(LEGS[limb == LEGS[0]], lifted)
            votes = np.where(_seen(votes)[:, None], votes, votes + other)
        profile, seen = votes.argmax(axis=1).astype(np.uint8), _seen(votes)
        if not seen.any():
            return np.full((2, STEPS_A_BONE), self._likely_on(is_arm, lifted), np.uint8)
        worn = spread_nearest(profile[None], seen[None]).reshape(2, -1)
        if not is_arm and Label.SHOES in lifted:  # no skirt is tucked into a boot
            below = np.cumsum(seen[::-1])[::-1].reshape(2, -1) == 0
            worn[below & (worn != Label.BOTTOM)] = Label.LEGS
        if is_arm:  # below a bare stretch of forearm, cloth is the body's, seen around it
            bare = np.cumsum((worn[1] == Label.SKIN) & seen[STEPS_A_BONE:])
            worn[1, bare >= BARE_STEPS] = Label.SKIN
        return worn

    def _likely_on(self, is_arm: bool, lifted: frozenset[Label]) -> Label:
        """For a limb that does not show at all."""
        worn = self.worn & (SLEEVED if is_arm else {Label.BOTTOM}) - lifted
        bare = Label.SKIN if is_arm else Label.LEGS
        return max(sorted(worn), key=lambda label: self._areas[label], default=bare)

    def _extremity(
        self, section: Section, lifted: frozenset[Label]
    ) -> tuple[Area, np.ndarray, np.ndarray]:
        figure = self.figure
        area = area_around(self.sections == section, 0.03 * figure.metre)
        labels, own = figure.labels[area], self.sections[area] == section
        shown = own & ~among(labels, lifted)
        hidden = own & ~shown & (figure.raster.parts[area] == Part.HEAD)
        beneath = spread_nearest(labels, shown) * ((shown | hidden) & shown.any())
        beneath *= shown | (labels != Label.HAIR) | (beneath != Label.HEADWEAR)  # it is on top
        beneath[own & (labels == Label.FACE)] = Label.FACE  # no hair grows under it
        return area, beneath, shown


def _seen(votes: np.ndarray) -> np.ndarray:
    """Which steps show. Those at a bone's ends hold all of its cap, so they set no standard."""
    counts = votes.sum(axis=1)
    return np.asarray(counts > SHOWS * counts.reshape(2, -1)[:, 1:-1].max())
