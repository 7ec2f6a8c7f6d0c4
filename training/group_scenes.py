"""Scenes of several people as keypoints (COCO), and holding one person out of each."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wearwhere.hooks.poses import POINTS, places_of

LEAST_POINTS = 5
LEAST_SCALE = 15  # pixels in a metre: below that, keypoints are mostly rounding


@dataclass(frozen=True, eq=False)
class GroupScene:
    """`frame` (4,), and for N people their `boxes` (N, 4), `points` (N, 17, 2) and `seen`."""

    frame: np.ndarray
    boxes: np.ndarray
    points: np.ndarray
    seen: np.ndarray
    posed: bool


def read_scenes(data: Path, measuring: bool) -> list[GroupScene]:
    """One split's scenes that have two usable people or more. Ids ending in 1 are for measuring."""
    scenes = []
    with gzip.open(data / "scenes/coco-groups.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            if (row["id"] % 10 == 1) != measuring:
                continue
            keypoints = np.array([p["keypoints"] for p in row["people"]]).reshape(-1, POINTS, 3)
            points, seen = keypoints[..., :2].astype(float), keypoints[..., 2] > 0
            usable = (seen.sum(1) >= LEAST_POINTS) & (places_of(points, seen)[:, 2] > LEAST_SCALE)
            if usable.sum() >= 2:
                boxes = np.array([person["bbox"] for person in row["people"]], float)
                frame = np.array([0, 0, row["width"], row["height"]], float)
                people = boxes[usable], points[usable], seen[usable]
                scenes.append(GroupScene(frame, *people, row["facing_group"]))
    return scenes
