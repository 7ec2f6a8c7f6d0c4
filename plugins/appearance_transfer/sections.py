"""Which section of the body each of a person's pixels belongs to."""

from typing import NamedTuple

import numpy as np

from wearwhere.core.imaging import points_of
from wearwhere.hooks.figures import Section
from wearwhere.hooks.heads import ON_HEAD
from wearwhere.hooks.labels import ARM_PARTS, LIMB_OF_PART, SLEEVED, Label, Limb, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET, LEGS, Skeleton
from wearwhere.plugins.appearance_transfer.strays import return_badges, return_cuffs

LOWER = frozenset({Label.BOTTOM, Label.SKIRT})
# Metres from the arm that its sleeve may reach, over the trunk and in the open.
SLEEVE_OVER_TRUNK, SLEEVE_IN_THE_OPEN, BESIDE_TRUNK = 0.02, 0.17, 0.008
STEPS = np.linspace(-0.3, 2.1, 25)  # down an arm, in bones
LONG_SLEEVE = 1.75
TURNED = 15  # degrees from the camera, past which one arm is the near one
OVER_TRUNK, OTHER_ARM = 0.35, 0.5  # how much a pixel there says about where a sleeve ends


class _Claim(NamedTuple):
    """An arm's share of some points: what is surely its own, and `cloth` that may be its sleeve.

    `reach` is how far down the arm each lies, and `sleeved` the vote for cloth at each of `STEPS`.
    """

    own: np.ndarray
    cloth: np.ndarray
    reach: np.ndarray
    sleeved: np.ndarray

    def up_to_cuff(self, other: _Claim) -> np.ndarray:
        """Past the cuff, cloth beside the arm is the body's, seen around it."""
        cuff = STEPS[np.argmax(np.cumsum([0, *(self.sleeved + OTHER_ARM * other.sleeved)]))]
        end = cuff + (0.1 if cuff < LONG_SLEEVE else 0.6)  # a long one runs on over the hand
        return self.own | (self.cloth & (self.reach < end) & (cuff > 0.1))


def assign_sections(skeleton: Skeleton) -> np.ndarray:
    """(H, W) uint8 `Section`s, 0 off the person."""
    figure = skeleton.figure
    person = figure.labels > 0
    points = points_of(person)
    labels = figure.labels[person]
    gaps = {section: bone.gap(points) for section, bone in skeleton.bones.items()}
    owner = np.full(len(points), Section.TRUNK, np.uint8)

    def nearest(sections: list[Section], where: np.ndarray) -> np.ndarray:
        # Where two capsules overlap, the one in front is what shows.
        lead = [-0.002 * figure.metre * skeleton.order.index(section) for section in sections]
        costs = [np.maximum(gaps[s][where], 0.3 * gaps[s][where]) for s in sections]
        return np.array(sections, np.uint8)[np.argmin(np.add(costs, np.c_[lead]), axis=0)]

    legs = [section for leg in LEGS for section in leg]
    on_legs = among(labels, (Label.BOTTOM, Label.LEGS)) & (skeleton.level(points) > 0)
    owner[on_legs] = nearest(legs, on_legs)
    for foot, (_, shin) in zip(FEET, LEGS, strict=True):
        gaps[foot] = np.minimum(gaps[foot], gaps[shin])  # boots
        bone = skeleton.bones[shin]
        below_ankle = bone.coordinates(points)[0] > bone.length + 0.04 * figure.metre
        owner[(owner == shin) & below_ankle & (labels == Label.LEGS)] = foot
    shoes = labels == Label.SHOES
    owner[shoes] = nearest(list(FEET), shoes)

    body_gap = np.minimum.reduce([skeleton.trunk_gap[person], *(gaps[leg[0]] for leg in LEGS)])
    claims = [_claim(skeleton, arm, points, labels, gaps, body_gap.clip(0)) for arm in ARMS]
    on_arm = [own.up_to_cuff(other) for own, other in (claims, claims[::-1])]
    both = on_arm[0] & on_arm[1]
    for arm, own in zip(ARMS, on_arm, strict=True):
        owner[own] = nearest(list(arm), own)
    owner[both] = nearest([*ARMS[0], *ARMS[1]], both)
    hands = labels == Label.HANDS
    owner[hands] = nearest([arm[1] for arm in ARMS], hands)

    at_head = LIMB_OF_PART[figure.parts[person]] == Limb.HEAD
    owner[among(labels, ON_HEAD) | (at_head & (labels == Label.ACCESSORIES))] = Section.HEAD
    sections = np.zeros(person.shape, np.uint8)
    sections[person] = owner
    return_badges(sections, skeleton)
    return_cuffs(sections, skeleton)
    return sections


def _claim(
    skeleton: Skeleton,
    arm: tuple[Section, Section],
    points: np.ndarray,
    labels: np.ndarray,
    gaps: dict[Section, np.ndarray],
    body_gap: np.ndarray,
) -> _Claim:
    metre = skeleton.figure.metre
    upper, lower = (skeleton.bones[section] for section in arm)
    reach = np.where(
        gaps[arm[0]] < gaps[arm[1]],
        upper.coordinates(points)[0] / upper.length,
        1 + lower.coordinates(points)[0] / lower.length,
    )
    # The armhole runs close to the shoulder joint, so a sleeve gains its slack further down.
    slack = SLEEVE_OVER_TRUNK * metre * (3 * reach - 0.5).clip(-0.5, 1)
    near, core, beside = (np.zeros(len(points), bool) for _ in range(3))
    parsed = among(skeleton.figure.parts[skeleton.figure.labels > 0], ARM_PARTS)
    toward_us = skeleton.figure.fit.yaw() * (-1 if arm == ARMS[0] else 1) > TURNED
    for section in arm:
        gap, in_front = gaps[section], skeleton.in_front(section)
        # An upper arm is seldom before the trunk, unless it is turned to us or parsed there.
        shows = (in_front & (parsed | (section == arm[1] or toward_us))) | (body_gap > 0)
        # An arm that hangs beside the trunk hides little of it, and must not take its print.
        across = skeleton.crosses_trunk(section)
        over = slack * in_front if across else -BESIDE_TRUNK * metre * (body_gap == 0)
        near |= shows & (gap < np.minimum(body_gap + over, SLEEVE_IN_THE_OPEN * metre))
        core |= shows & (gap < 0)
        beside |= (gap < 0.06 * metre) & (reach > 0.5)
    skin = (labels == Label.SKIN) & (near | beside)
    cloth = among(labels, SLEEVED)
    votes = (cloth & core) * np.where(body_gap > 0, 1, OVER_TRUNK) - 1.5 * skin
    jewellery = (labels == Label.ACCESSORIES) & near & (reach > 1.3)
    cast, span = votes != 0, (STEPS[0], STEPS[-1])
    sleeved, _ = np.histogram(reach[cast], len(STEPS) - 1, span, weights=votes[cast])
    return _Claim(skin | jewellery, cloth & near, reach, sleeved)
