"""One training example from a scene: whom to prompt for, an imperfect prompt, and the answers."""

import cv2
import numpy as np

from training.scenes import Scene
from training.street import Subject
from wearwhere.core.imaging import box_holds, pixel_grid
from wearwhere.hooks.labels import Part
from wearwhere.hooks.people import Head, Joint, Joints
from wearwhere.plugins.perception.backbone import PATCH
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS, PROMPT_CELLS, draw_prompt

_SWAP = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
MIRRORED_PART = np.array(
    [0, *(Part["_".join(_SWAP.get(w, w) for w in part.name.split("_"))] for part in Part)], np.uint8
)
LIMBS = [
    [Joint[f"{side}_{name}"] for name in names]
    for names in (("ELBOW", "WRIST", "KNUCKLES"), ("KNEE", "ANKLE", "HEEL", "TOE"))
    for side in _SWAP
]


def example(
    scene: Scene, subjects: list[Subject], random: np.random.Generator
) -> dict[str, np.ndarray]:
    """`labels` are everybody's; `own` and `parts` are the prompted person's."""
    fine = scene.crop.resized(OUTPUT_CELLS / PATCH)
    labels, owner = np.zeros(fine.shape, np.uint8), np.full(fine.shape, -1, np.int8)
    shown = scene.shown(fine)
    for number, figure in enumerate(scene.figures):
        drawn = figure.draw(subjects[figure.subject].labels, scene.crop, fine)
        present = (drawn > 0) & shown
        labels[present], owner[present] = drawn[present], number

    heads = [figure.head(subjects[figure.subject]) for figure in scene.figures]
    in_view = []
    for number, head in enumerate(heads):
        x, y = fine.from_photo(head.centre).round().astype(int)
        if 0 <= x < fine.width and 0 <= y < fine.height and owner[y, x] == number:
            in_view.append(number)
    chosen = int(random.choice(in_view)) if in_view and random.random() < 0.35 else scene.main
    figure = scene.figures[chosen]
    own = owner == chosen
    own_parts = figure.draw(subjects[figure.subject].parts, scene.crop, fine) * own
    step = OUTPUT_CELLS // PROMPT_CELLS
    own_parts = own_parts[step // 2 :: step, step // 2 :: step]

    others = [h for n, h in enumerate(heads) if n != chosen and random.random() < 0.8]
    prompt = draw_prompt(
        scene.crop,
        _jittered(heads[chosen], random),
        _detected_joints(scene, subjects, chosen, random) if random.random() < 0.85 else None,
        tuple(_jittered(head, random) for head in others),
    )
    return {
        "prompt": prompt,
        "labels": labels,
        "own": own,
        "parts": MIRRORED_PART[own_parts] if figure.mirrored else own_parts,
        "heads": _head_maps(scene, [heads[number] for number in in_view]),
    }


def _jittered(head: Head, random: np.random.Generator) -> Head:
    x, y = head.centre + random.normal(0, 0.1 * head.size, 2)
    return Head(x, y, head.size * np.exp(random.normal(0, 0.13)))


def _detected_joints(
    scene: Scene, subjects: list[Subject], chosen: int, random: np.random.Generator
) -> Joints:
    """The true joints with a detector's faults: noise, lost limbs, and limbs of a neighbour."""
    everyone = [figure.joints(subjects[figure.subject]) for figure in scene.figures]
    figure, joints = scene.figures[chosen], everyone[chosen]
    size = figure.head(subjects[figure.subject]).size
    noise = random.choice([0.03, 0.12, 0.3], p=[0.5, 0.3, 0.2]) * size
    points = joints.points + random.normal(0, noise, joints.points.shape)
    confidence = joints.confidence.copy()
    for limb in LIMBS:
        fault = random.random()
        if fault < 0.1:
            confidence[limb] *= random.uniform(0, 0.4)
        elif fault < 0.17:
            points[limb] = everyone[random.integers(len(everyone))].points[limb]
        elif fault < 0.21:
            points[limb] += random.normal(0, 0.9 * size, 2)
    return Joints(points, joints.world, confidence * box_holds(scene.frame, points))


def _head_maps(scene: Scene, heads: list[Head]) -> np.ndarray:
    """(2, 2 h, 2 w): a bump on each head, and the log of its size in cells."""
    grid = scene.crop.resized(PROMPT_CELLS / PATCH)
    maps = np.zeros((2, *grid.shape), np.float32)
    for head in heads:
        size = head.size * grid.scale
        gaps = cv2.magnitude(*cv2.split(pixel_grid(grid.shape) - grid.from_photo(head.centre)))
        bump = np.exp(-0.5 * (gaps / max(0.28 * size, 0.8)) ** 2)
        maps[1][bump > maps[0]] = np.log(size)
        maps[0] = np.maximum(maps[0], bump)
    return maps
