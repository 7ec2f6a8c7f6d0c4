"""Correcting the labels of the head and the hands, which a move must not cover or take along."""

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
    points_of,
    specks,
    touching,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import ARM_PARTS, GARMENTS, SIDES, Label, Part, among
from wearwhere.hooks.people import Joint

LOCKS = 0.07  # metres from cloth
HAIR_HUE, SKIN_HUE = 0.16, 0.55  # differences of log colour ratios
EARS = 0.3  # of the way from the eyes to the neck
LARGEST_HAND = 0.14  # metres a side
UPPER_ARM, FOREARM, WRIST = 0.08, 0.06, 0.06  # metres from each
ARM_JOINTS = ("UPPER_ARM", "FOREARM", "HAND")


def without_cloth_on_body(figure: Figure) -> Figure:
    """Between locks of hair, and at a cuff, the labels miss cloth. Its hue gives it away."""
    hair, face = figure.labels == Label.HAIR, figure.labels == Label.FACE
    figure = _without_cloth_in(figure, hair, hair, HAIR_HUE)
    return _without_cloth_in(
        figure, among(figure.labels, (Label.SKIN, Label.HANDS)), face, SKIN_HUE
    )


def _without_cloth_in(figure: Figure, own: np.ndarray, sample: np.ndarray, least: float) -> Figure:
    """With those of the mask `own` as cloth that have its hue, and not that of the `sample`."""
    reach = LOCKS * figure.metre
    area = area_around(own | sample, reach / 2)
    labels, own = figure.labels.copy(), own[area]
    cloth = grown(among(labels[area], GARMENTS), -2)
    if not cloth.any():
        return figure
    nearest, distance = nearest_in(cloth)
    if not (clear := sample[area] & (distance > reach)).any():
        return figure
    logs = cv2.log(cv2.blur(figure.pixels[area], (3, 3)) + np.float32(20))
    hues = cv2.transform(logs, np.array([[1.0, -1, 0], [0, -1, 1]]))
    theirs = cv2.blur(hues, (5, 5)).reshape(-1, 2).take(nearest, axis=0)
    from_own, from_cloth = (
        cv2.magnitude(*cv2.split(hues - hue)) for hue in (np.median(hues[clear], axis=0), theirs)
    )
    usual = max(np.percentile(from_own[clear], 97), least)
    found = own & (distance <= reach) & (from_own > usual) & (from_cloth < from_own)
    found = touching(closed(found, 1) & own, grown(cloth, 4))
    labels[area][found] = labels[area].take(nearest)[found]
    return replace(figure, labels=labels)


def without_loose_locks(figure: Figure) -> Figure:
    """For a target. Hair that comes out from under a scarf would be left stuck on the chest."""
    hair, cloth = figure.labels == Label.HAIR, among(figure.labels, GARMENTS)
    head = grown(figure.raster.parts == Part.HEAD, 0.03 * figure.metre) | figure.others
    loose = hair & ~touching(grown(hair | (figure.labels == Label.HEADWEAR), 2), head)
    return figure.absorbing(touching(loose, grown(cloth, 1)), cloth)


def with_covered_head(figure: Figure) -> Figure:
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
    # A hat has hair or skin below it. Cloth that runs on from the crown is the same covering,
    # unless it is a collar that only touches the brim.
    cloth &= (labels == Label.HEADWEAR) | touching(cloth & (labels != Label.HEADWEAR), down < EARS)
    covering = np.zeros(figure.labels.shape, bool)
    covering[area] = touching(cloth & (down < 1) & (figure.raster.parts[area] <= Part.HEAD), crown)
    covering |= touching(figure.labels == Label.SCARF, grown(covering, 2))
    return replace(figure, labels=np.where(covering, np.uint8(Label.HEADWEAR), figure.labels))


def with_whole_hands(figure: Figure) -> Figure:
    """The parser can split a hand between hand, arm and leg, and a sleeve would then cover half."""
    hands = figure.labels == Label.HANDS
    legs, largest = figure.labels == Label.LEGS, (LARGEST_HAND * figure.metre) ** 2
    fingers = specks(legs, largest / 3)
    fingers |= touching(specks(legs, largest), figure.raster.parts >= Part.LEFT_HAND)
    reach = grown(hands | (figure.raster.parts >= Part.LEFT_HAND), WRIST * figure.metre)
    fingers &= ~touching(fingers, ~reach)  # that is a patch of thigh
    # A neck or a midriff would be kept on top of the new clothes.
    arms = (figure.labels == Label.SKIN) & grown(
        among(figure.raster.parts, ARM_PARTS), 0.03 * figure.metre
    )
    skin = touching(hands | fingers | arms, hands)
    whole = (skin & fingers) | specks(skin, largest)
    whole |= skin & closed(hands, 0.025 * figure.metre)
    return replace(figure, labels=np.where(whole, np.uint8(Label.HANDS), figure.labels))


def hands_from_the_wrist(figure: Figure) -> Figure:
    """It can also take an arm for more hand, which no sleeve would cover."""
    hands, labels = figure.labels == Label.HANDS, figure.labels.copy()
    points, joints = points_of(hands), figure.project(figure.fit.joints)

    def beside(start: np.ndarray, end: np.ndarray, reach: float) -> np.ndarray:
        share = ((points - start) @ (end - start) / np.square(end - start).sum().clip(1)).clip(0, 1)
        near = np.zeros_like(hands)
        gaps = np.linalg.norm(points - start - share[:, None] * (end - start), axis=1)
        near[hands] = gaps < reach * figure.metre
        return near

    forearms, upper_arms, at_hand = np.zeros((3, *hands.shape), bool)
    for side in SIDES:
        shoulder, elbow, wrist = (joints[Part[f"{side}_{name}"].joint] for name in ARM_JOINTS)
        forearms |= beside(elbow, wrist, FOREARM)
        upper_arms |= beside(shoulder, elbow, UPPER_ARM)
        at_hand |= beside(wrist, 2 * wrist - elbow, WRIST)
    arms = touching((forearms | upper_arms) & ~at_hand, forearms)
    rest = hands & ~arms
    rims = touching(specks(rest, arms.sum() / 4), grown(arms, 2)) & ~touching(rest, at_hand)
    labels[arms | rims] = Label.SKIN
    # Or a patch of a bare upper arm. A neighbour's hand there would be larger.
    patches = specks(hands, (LARGEST_HAND * figure.metre / 2) ** 2)
    patches &= among(figure.raster.parts, (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM))
    labels[touching(patches, grown(labels == Label.SKIN, 1))] = Label.SKIN
    return replace(figure, labels=labels)


def with_clean_chin(figure: Figure) -> Figure:
    """Every pixel of a face is kept, so its specks on the neck would show through a new collar."""
    face = figure.labels == Label.FACE
    crumbs = face & ~opened(face, 2) & grown(figure.labels == Label.SKIN, 3)
    return replace(figure, labels=np.where(crumbs, np.uint8(Label.SKIN), figure.labels))


def glasses_as_face(figure: Figure) -> Figure:
    """What is worn on the face goes with it: the eyes behind glasses cannot be invented."""
    face, worn = figure.labels == Label.FACE, figure.labels == Label.ACCESSORIES
    if not worn.any():
        return figure
    glasses = touching(worn, closed(face, 0.04 * figure.metre)) & grown(face, 0.04 * figure.metre)
    return replace(figure, labels=np.where(glasses, np.uint8(Label.FACE), figure.labels))
