"""Which section of the body each of a person's pixels belongs to."""

import numpy as np

from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import LIMB_OF_PART, Label, Limb, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET, LEGS, Skeleton

SLEEVED = frozenset({Label.TOP, Label.OUTER, Label.DRESS})
ON_HEAD = frozenset({Label.HAIR, Label.FACE, Label.HEADWEAR})
# Metres from the arm that its sleeve may reach, over the trunk and in the open.
SLEEVE_OVER_TRUNK, SLEEVE_IN_THE_OPEN = 0.02, 0.17


def assign_sections(skeleton: Skeleton) -> np.ndarray:
    """(H, W) uint8 `Section`s, 0 off the person."""
    figure = skeleton.figure
    person = figure.labels > 0
    points = np.argwhere(person)[:, ::-1].astype(np.float32)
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
    on_arm = [_on_arm(skeleton, arm, points, labels, gaps, body_gap.clip(0)) for arm in ARMS]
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
    return sections


def _on_arm(
    skeleton: Skeleton,
    arm: tuple[Section, Section],
    points: np.ndarray,
    labels: np.ndarray,
    gaps: dict[Section, np.ndarray],
    body_gap: np.ndarray,
) -> np.ndarray:
    """Which of `points` are this arm's skin, sleeve or jewellery."""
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
    for section in arm:
        gap, in_front = gaps[section], skeleton.in_front(section)
        shows = in_front | (body_gap > 0)
        near |= shows & (gap < np.minimum(body_gap + slack * in_front, SLEEVE_IN_THE_OPEN * metre))
        core |= shows & (gap < 0)
        beside |= (gap < 0.06 * metre) & (reach > 0.5)
    skin = (labels == Label.SKIN) & (near | beside)
    cloth = among(labels, SLEEVED)

    # Past the cuff, cloth beside the arm is the body's, seen around it.
    steps = np.linspace(-0.3, 2.1, 25)
    sleeve, bare = (np.histogram(reach[which], steps)[0] for which in (cloth & core, skin))
    cuff = steps[np.argmax(np.cumsum([0, *(sleeve - 1.5 * bare)]))]
    jewellery = (labels == Label.ACCESSORIES) & near & (reach > 1.3)
    return skin | jewellery | (cloth & near & (reach < cuff + 0.1) & (cuff > 0.1))
