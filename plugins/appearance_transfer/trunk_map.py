"""The trunk's warp: outline to outline, with the middle steered by the barycentric match.

The mesh alone would turn the garment with the body and run out of photographed cloth. Matching
outlines always has real pixels, and bounds the stretch.
"""

import numpy as np

from wearwhere.core.imaging import points_of
from wearwhere.hooks.figures import Correspondence, Section
from wearwhere.hooks.labels import GARMENTS, SLEEVED, Label, Limb, Part, among
from wearwhere.plugins.appearance_transfer.bones import LEGS, Bone, Skeleton
from wearwhere.plugins.appearance_transfer.fields import Map, spline
from wearwhere.plugins.appearance_transfer.pattern import Pattern

Span = tuple[np.ndarray, np.ndarray]  # a cross-section: its centre, and the way to its right end
Tie = tuple[Span, Span]  # the target's, and the source's
RINGS = (0.3, 0.5, 0.7, 0.9, 1.05)  # down the spine at rest, from the neck (0) to the hips (1)
REACHES = (0.6, 1.0, 1.5, 2.0)  # in bones down the legs
SHORTEST_TOP, LOWEST_HEM, MOST_LONGER = -0.55, 0.05, 1.35  # levels; times
WIDTHS = (0.68, 1.75)  # least and most source cloth for each unit of target
MOST_TURN = 0.25  # of the half width: how far the middle may slide
MOST_SWING = 0.07  # metres for each bone down the legs
STRIDE = 0.7  # how much of the width that a stride gave the cloth is taken back
STIFFNESS, FOLLOWING = 0.012, 0.5


def trunk_map(
    source: Pattern, target: Pattern, match: Correspondence, zoom: float, moved: frozenset[Label]
) -> Map:
    """`zoom` is the source's working pixels for each of the target's."""
    ours, theirs = target.skeleton, source.skeleton
    anchors, places = [], []

    longer = 1 if Label.BOTTOM in moved or Label.TOP not in moved else _lengthening(source, target)
    rings = [(_ring(ours, ring), _ring(theirs, ring / longer)) for ring in RINGS]
    turn = _turn(rings, source, target, match)

    def tie(here: Span, there: Span, turned: float = 0) -> None:
        """Join two cross-sections, with the middle `turned` by a share of the half width."""
        ratio = np.hypot(*there[1]) / (zoom * np.hypot(*here[1]) + 1e-6)
        arm = there[1] * np.clip(ratio, *WIDTHS) / (ratio + 1e-6)
        for side, slid in ((-1, -1), (0, turned), (1, 1)) if turned else ((-1, -1), (1, 1)):
            anchors.append(here[0] + side * here[1])
            places.append(there[0] + slid * arm)

    tie(_neck(ours), _neck(theirs))
    tie(_shoulders(ours), _shoulders(theirs))
    for here, there in rings:
        tie(here, there, turn)

    hips = np.hypot(*there[1]) + 1e-6
    natural = 0.5 * (np.hypot(*here[1]) / hips + 1 / zoom)
    swing, scale, hanging = 0.0, natural, []
    for reach in REACHES if longer == 1 else ():
        here, there = _legs(ours, reach), _legs(theirs, reach)
        own, legs = np.hypot(*here[1]), np.hypot(*there[1])
        if edges := _cloth_edges(source, *there):
            # It hangs around the target's legs, without the swing and spread of another stride.
            most, cloth = MOST_SWING * reach * source.figure.metre, (edges[1] - edges[0]) / 2
            swing = np.clip(sum(edges) / 2, -most, most)
            at_rest = 1 - STRIDE * max(min(legs, cloth) - hips, 0) / cloth
            scale = max(natural * at_rest, own / max(cloth, legs))
        scale = min(scale, 1 / (zoom * WIDTHS[0]))
        hung = here[0], here[1] * legs * scale / own
        hanging.append((hung, (there[0] + swing * there[1] / legs, there[1])))
    for reach, (here, there) in zip(REACHES, _straightened(rings[-1], hanging), strict=False):
        tie(here, there, turn * (1 - reach / 2))
    return spline(np.array(anchors), np.array(places), target.figure.metre, STIFFNESS)


def _straightened(hips: Tie, ties: list[Tie]) -> list[Tie]:
    """With the source's spans slid across onto one line from the `hips`, or cloth would snake."""
    offsets = []  # in the source, of the line that hangs from the target's hips
    for (centre, half), (place, arm) in ties:
        aside = (centre - hips[0][0]) @ half / (half @ half)
        offsets.append((place - hips[1][0] - aside * arm) @ arm / np.hypot(*arm))
    reaches = np.array(REACHES[: len(ties)])
    misses = reaches * (reaches @ offsets) / (reaches @ reaches + 1e-9) - offsets
    return [
        (here, (place + miss * arm / np.hypot(*arm), arm))
        for (here, (place, arm)), miss in zip(ties, misses, strict=True)
    ]


def _lengthening(source: Pattern, target: Pattern) -> float:
    """How many times longer a top must be to meet the target's trousers, which are not invented."""
    hems, midriff = [], False
    for pattern in (source, target):
        trunk, labels = pattern.sections == Section.TRUNK, pattern.figure.labels
        levels = pattern.skeleton.level(points_of(trunk))
        worn = levels[among(labels[trunk], SLEEVED)]
        hems.append(np.percentile(worn, 96) if len(worn) else -1)
        bare = (labels[trunk] == Label.SKIN) & (levels > hems[-1] - 0.1)
        midriff |= pattern is source and bare.sum() > 0.05 * len(worn)
    if midriff or hems[0] < SHORTEST_TOP:  # shorter, it is most often cut off by the frame
        return 1
    return float(np.clip((1 + min(hems[1], LOWEST_HEM)) / (1 + hems[0]), 1, MOST_LONGER))


def _turn(rings: list[Tie], source: Pattern, target: Pattern, match: Correspondence) -> float:
    """One figure for the whole trunk: if it changed on the way down, every pleat would kink."""
    turns, limit = [], np.array(match.seen.shape[::-1]) - 1
    for here, there in rings:
        column, row = at = here[0].round().astype(int)
        if (at != at.clip(0, limit)).any():
            continue
        if match.seen[row, column] and target.figure.raster.parts[row, column] < Part.HEAD:
            spot = source.figure.window.from_photo(match.points[row, column])
            turns.append((spot - there[0]) @ there[1] / (there[1] @ there[1] + 1e-6))
    return float(np.clip(0.6 * np.median(turns), -MOST_TURN, MOST_TURN)) if turns else 0.0


def _span(points: np.ndarray, axis: Bone) -> Span:
    along, across = axis.coordinates(points)
    centre = (
        axis.start + along.mean() * axis.along + (across.max() + across.min()) / 2 * axis.across
    )
    return centre, axis.across * max(np.ptp(across) / 2, 1)


def _neck(skeleton: Skeleton) -> Span:
    """A collar follows the head part of the way, when that is held to one side."""
    spine, surface = skeleton.spine, skeleton.figure.fit.surface
    aside = spine.coordinates(skeleton.points[surface.parts == Part.HEAD].mean(axis=0))[1]
    return (
        spine.start + FOLLOWING * aside * spine.across,
        spine.across * 0.055 * skeleton.figure.metre,
    )


def _shoulders(skeleton: Skeleton) -> Span:
    """Their line, which from the side is no shorter than the chest is deep."""
    ends = skeleton.joints[[Part.LEFT_UPPER_ARM.joint, Part.RIGHT_UPPER_ARM.joint]]
    half = (ends[0] - ends[1]) / 2 * (1 if skeleton.faces_camera else -1)
    lacking = max(0.1 * skeleton.figure.metre - half @ skeleton.spine.across, 0)
    return ends.mean(axis=0), half + lacking * skeleton.spine.across


def _ring(skeleton: Skeleton, ring: float) -> Span:
    surface = skeleton.figure.fit.surface
    height = surface.rest[:, 1]
    neck, hips = (
        height[surface.parts == Part.NECK].mean(),
        height[surface.parts == Part.PELVIS].mean(),
    )
    body = (skeleton.limbs == Limb.TRUNK) | (skeleton.limbs >= Limb.LEFT_LEG)
    gaps = np.abs((height - neck) / (hips - neck) - ring) + 9 * ~body
    return _span(skeleton.points[gaps < max(0.08, np.sort(gaps)[8])], skeleton.spine)


def _legs(skeleton: Skeleton, reach: float) -> Span:
    """Across both legs, `reach` bones down from the hips."""
    points = []
    for leg in LEGS:
        bone = skeleton.bones[leg[reach > 1]]
        share = reach - (reach > 1)
        radius = np.interp(share, (0, 1), bone.radii)
        middle = bone.start + share * bone.length * bone.along
        points += [middle + side * radius * skeleton.spine.across for side in (-1, 1)]
    centre, half = _span(np.array(points), skeleton.spine)
    return centre, half


def _cloth_edges(pattern: Pattern, centre: np.ndarray, half: np.ndarray) -> tuple[float, ...]:
    """How far across from `centre` the cloth around the legs starts and ends, if there is any."""
    steps = np.arange(-0.5 * pattern.figure.metre, 0.5 * pattern.figure.metre)
    line = (centre + steps[:, None] * half / np.hypot(*half)).round().astype(int)
    columns, rows = line.clip(0, np.array(pattern.sections.shape[::-1]) - 1).T
    hangs = among(pattern.figure.labels[rows, columns], GARMENTS - {Label.BOTTOM})
    hangs &= pattern.sections[rows, columns] == Section.TRUNK
    across = steps[hangs]
    return (across[0], across[-1]) if len(across) and across[0] < 0 < across[-1] else ()
