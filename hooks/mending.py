"""Correcting the labels that would do harm in a move, where the fitted body shows them wrong."""

from dataclasses import replace

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    area_grid,
    closed,
    grown,
    nearest_in,
    opened,
    specks,
    spread_nearest,
    touching,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, SIDES, Label, Part, among
from wearwhere.hooks.people import Joint

LOCKS, LEAST_HUE = 0.07, 0.16  # metres into the hair; a difference of log colour ratios
LARGEST_HAND = 0.14  # metres a side
BAG_CHANCES = (0.08, 0.2)
SAME_WAIST, PRINT = 0.05, 0.12  # metres
WORN = 0.12  # the least share of the chest and upper arms that a worn jacket covers
FOREARM, WRIST = 0.06, 0.06  # metres from each


def mended(figure: Figure) -> Figure:
    for mend in (
        _printed_faces_as_cloth,
        _with_one_lower_garment,
        _with_trouser_legs,
        _carried_coat_as_bag,
        _with_whole_boots,
        _with_covered_head,
        _glasses_as_face,
        _with_clean_chin,
        _with_whole_hands,
        _hands_from_the_wrist,
    ):
        figure = mend(figure)
    return figure


def without_holes(figure: Figure) -> Figure:
    """A badge or a zip that the parser left out must go with the garment that it is on."""
    worn = among(figure.labels, GARMENTS)
    inside = closed(figure.labels > 0, 0.035 * figure.metre) | ~figure.things(figure.labels == 0)
    inside &= grown(figure.raster.mask, -0.02 * figure.metre)
    holes = inside & (figure.labels == 0) & ~figure.unseen
    if not holes.any():
        return figure
    holes = touching(holes, grown(worn, 1))
    return replace(
        figure, labels=np.where(holes, spread_nearest(figure.labels, worn), figure.labels)
    )


def with_doubtful_bags(figure: Figure) -> Figure:
    """For a source. Cloth that is left behind can be continued, but a bag cannot be taken back."""
    if figure.bag_chance is None:
        return figure
    possible, likely = (figure.bag_chance > 255 * chance for chance in BAG_CHANCES)
    possible &= among(figure.labels, GARMENTS - {Label.BELT})
    likely &= ~grown(figure.labels == Label.BAG, 3)  # every real bag has a halo of doubt
    bags = possible & grown(touching(opened(possible, 2), likely), 8)
    return replace(figure, labels=np.where(bags, np.uint8(Label.BAG), figure.labels))


def _printed_faces_as_cloth(figure: Figure) -> Figure:
    """A face far from the head, and its hair, are a picture on the clothes."""
    labels, head = figure.labels, grown(figure.raster.parts == Part.HEAD, 0.04 * figure.metre)
    face, cloth = labels == Label.FACE, among(labels, GARMENTS)
    printed = touching(face & ~touching(face, head), grown(cloth, 2))
    if not printed.any():
        return figure
    real = head | grown(among(labels, (Label.BACKGROUND, Label.HANDS)), 1)
    near = grown(printed, PRINT * figure.metre)
    for own in (labels == label for label in (Label.HAIR, Label.SKIN, Label.ACCESSORIES)):
        printed |= touching(own & ~touching(own, real), near)
    return replace(figure, labels=np.where(printed, spread_nearest(labels, cloth), labels))


def _with_one_lower_garment(figure: Figure) -> Figure:
    """No skirt starts below trousers, so the two are one garment, and the larger part names it."""
    trousers, skirted = (
        figure.labels == Label.BOTTOM,
        among(figure.labels, (Label.DRESS, Label.SKIRT)),
    )
    if not trousers.any() or not skirted.any():
        return figure
    under = skirted & np.maximum.accumulate(trousers, axis=0)
    over = trousers & np.maximum.accumulate(skirted[::-1], axis=0)[::-1]
    # Nor does one hang beside them, from the same waist.
    tops = [mask.any(axis=1).argmax() for mask in (trousers, skirted)]
    if abs(tops[0] - tops[1]) < SAME_WAIST * figure.metre:
        under, over = skirted, trousers
    wrong, label = (over, Label.SKIRT) if under.sum() > over.sum() else (under, Label.BOTTOM)
    return replace(figure, labels=np.where(wrong, np.uint8(label), figure.labels))


def _with_trouser_legs(figure: Figure) -> Figure:
    """A dress or skirt with daylight between its two shins is a jumpsuit, or wide trousers."""
    skirted = among(figure.labels, (Label.DRESS, Label.SKIRT))
    joints = figure.project(figure.fit.joints)
    knees, ankles = ([Part[f"{s}_{end}"].joint for s in SIDES] for end in ("SHIN", "FOOT"))
    shins = np.linspace(joints[knees], joints[ankles], 12)[1:-2]
    ladder = np.linspace(shins[:, 0], shins[:, 1], 21, dtype=np.float32)
    rungs = cv2.remap(figure.labels, ladder, None, cv2.INTER_NEAREST)
    parted = among(rungs[[0, -1]], (Label.DRESS, Label.SKIRT)).all(axis=0)
    if not skirted.any() or (parted & (rungs == 0).any(axis=0)).mean() < 0.5:
        return figure
    skirted[: max(round(joints[Part.LOWER_SPINE.joint, 1]), 0)] = False
    skirted &= figure.parts <= Part.HEAD
    return replace(figure, labels=np.where(skirted, np.uint8(Label.BOTTOM), figure.labels))


def _carried_coat_as_bag(figure: Figure) -> Figure:
    """A jacket that is on neither shoulder hangs over an arm."""
    coat = figure.labels == Label.OUTER
    chest = among(figure.raster.parts, (Part.CHEST, Part.LEFT_COLLAR, Part.RIGHT_COLLAR))
    chest |= among(figure.raster.parts, (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM))
    if (coat & chest).sum() > WORN * (chest & among(figure.labels, GARMENTS)).sum():
        return figure
    carried = touching(coat, ~grown(figure.raster.mask, FOREARM * figure.metre))
    return replace(figure, labels=np.where(carried, np.uint8(Label.BAG), figure.labels))


def _with_whole_boots(figure: Figure) -> Figure:
    """Trousers do not start again halfway down a boot."""
    shoes, trousers = figure.labels == Label.SHOES, figure.labels == Label.BOTTOM
    knees = figure.project(figure.fit.joints[[Part.LEFT_SHIN.joint, Part.RIGHT_SHIN.joint]])
    above = np.indices(shoes.shape)[0] < knees[:, 1].min()
    cut_off = trousers & ~touching(trousers, above)
    shafts = touching(cut_off, grown(shoes, 1) & np.maximum.accumulate(shoes, axis=0))
    shafts &= ~touching(shafts, grown(among(figure.labels, GARMENTS) & ~trousers, 2))
    return replace(figure, labels=np.where(shafts, np.uint8(Label.SHOES), figure.labels))


def without_cloth_in_hair(figure: Figure) -> Figure:
    """Between locks, cloth is too dark to tell by its brightness, but it keeps its hue."""
    hair, reach = figure.labels == Label.HAIR, LOCKS * figure.metre
    area = area_around(hair, reach / 2)
    labels, hair = figure.labels.copy(), hair[area]
    cloth = grown(among(labels[area], GARMENTS), -2)
    if not cloth.any():
        return figure
    nearest, distance = nearest_in(cloth)
    if not (clear := hair & (distance > reach)).any():
        return figure
    logs = cv2.log(cv2.blur(figure.pixels[area], (3, 3)) + np.float32(20))
    hues = cv2.transform(logs, np.array([[1.0, -1, 0], [0, -1, 1]]))
    theirs = cv2.blur(hues, (5, 5)).reshape(-1, 2).take(nearest, axis=0)
    from_hair, from_cloth = (
        cv2.magnitude(*cv2.split(hues - own)) for own in (np.median(hues[clear], axis=0), theirs)
    )
    usual = max(np.percentile(from_hair[clear], 97), LEAST_HUE)
    found = hair & ~clear & (from_hair > usual) & (from_cloth < from_hair)
    found = touching(closed(found, 1) & hair, grown(cloth, 4))
    labels[area][found] = labels[area].take(nearest)[found]
    return replace(figure, labels=labels)


def _with_covered_head(figure: Figure) -> Figure:
    """With a hood or headscarf as headwear: changing clothes never uncovers someone's head."""
    metre, keypoints = figure.metre, figure.project(figure.fit.keypoints)
    area = area_around(figure.raster.parts == Part.HEAD, 0.1 * metre)
    labels, head = figure.labels[area], figure.raster.parts[area] == Part.HEAD
    eyes = keypoints[[Joint.LEFT_EYE, Joint.RIGHT_EYE]].mean(axis=0)
    to_neck = figure.project(figure.fit.joints[Part.NECK.joint]) - eyes
    down = (area_grid(area) - eyes) @ to_neck / (to_neck @ to_neck + 1e-6)
    cloth, crown = (
        among(labels, GARMENTS | {Label.HEADWEAR}),
        grown(head, 0.03 * metre) & (down < 0),
    )
    cloth &= (labels == Label.HEADWEAR) | (figure.parts[area] <= Part.HEAD)  # not a raised sleeve
    if (cloth & crown).sum() <= (labels[crown] == Label.HAIR).sum():
        return figure
    # A hat has hair or skin below it. Cloth that runs on from the crown is the same covering.
    covering = np.zeros(figure.labels.shape, bool)
    covering[area] = touching(cloth & (down < 1) & (figure.raster.parts[area] <= Part.HEAD), crown)
    covering |= touching(figure.labels == Label.SCARF, grown(covering, 2))
    return replace(figure, labels=np.where(covering, np.uint8(Label.HEADWEAR), figure.labels))


def _with_whole_hands(figure: Figure) -> Figure:
    """The parser can split a hand between hand, arm and leg, and a sleeve would then cover half."""
    hands = figure.labels == Label.HANDS
    legs, largest = figure.labels == Label.LEGS, (LARGEST_HAND * figure.metre) ** 2
    fingers = specks(legs, largest / 3)
    skin = touching(hands | fingers | (figure.labels == Label.SKIN), hands)
    whole = (skin & fingers) | specks(skin, largest)
    whole |= skin & closed(hands, 0.025 * figure.metre)
    return replace(figure, labels=np.where(whole, np.uint8(Label.HANDS), figure.labels))


def _hands_from_the_wrist(figure: Figure) -> Figure:
    """It can also take a forearm for more hand, which no sleeve would cover."""
    hands, labels = figure.labels == Label.HANDS, figure.labels.copy()
    points, joints = np.argwhere(hands)[:, ::-1], figure.project(figure.fit.joints)
    on_forearm, at_hand = np.zeros((2, len(points)), bool)
    for side in SIDES:
        elbow, wrist = (joints[Part[f"{side}_{name}"].joint] for name in ("FOREARM", "HAND"))
        share = ((points - elbow) @ (wrist - elbow) / np.square(wrist - elbow).sum().clip(1)).clip(
            0, 1
        )
        gaps = np.linalg.norm(points - elbow - share[:, None] * (wrist - elbow), axis=1)
        on_forearm |= gaps < FOREARM * figure.metre
        at_hand |= np.linalg.norm(points - wrist, axis=1) < WRIST * figure.metre
        at_hand |= share == 1
    labels[hands] = np.where(on_forearm & ~at_hand, Label.SKIN, Label.HANDS)
    # Or a patch of a bare upper arm. A neighbour's hand there would be larger.
    patches = specks(hands, (LARGEST_HAND * figure.metre / 2) ** 2)
    patches &= among(figure.raster.parts, (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM))
    labels[touching(patches, grown(labels == Label.SKIN, 1))] = Label.SKIN
    return replace(figure, labels=labels)


def _with_clean_chin(figure: Figure) -> Figure:
    """Every pixel of a face is kept, so its specks on the neck would show through a new collar."""
    face = figure.labels == Label.FACE
    crumbs = face & ~opened(face, 2) & grown(figure.labels == Label.SKIN, 3)
    return replace(figure, labels=np.where(crumbs, np.uint8(Label.SKIN), figure.labels))


def _glasses_as_face(figure: Figure) -> Figure:
    """What is worn on the face goes with it: the eyes behind glasses cannot be invented."""
    face, worn = figure.labels == Label.FACE, figure.labels == Label.ACCESSORIES
    if not worn.any():
        return figure
    glasses = touching(worn, closed(face, 0.04 * figure.metre)) & grown(face, 0.04 * figure.metre)
    return replace(figure, labels=np.where(glasses, np.uint8(Label.FACE), figure.labels))
