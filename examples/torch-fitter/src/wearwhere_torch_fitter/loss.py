"""The loss. Edit it: the cache notices, and the next run fits again."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F


@dataclass(frozen=True)
class Evidence:
    """Lengths are metres at the person's distance.

    `points` (23, 2), `world` (23, 3) and `confidence` (23,) are the detected joints. `outside`
    (H, W) is the distance from the person's mask, over the rectangle `corners` (2, 2).
    """

    points: Tensor
    world: Tensor
    confidence: Tensor
    outside: Tensor
    corners: Tensor


def loss(
    seen: Evidence, vertices: Tensor, keypoints: Tensor, depths: Tensor, pose: Tensor, shape: Tensor
) -> dict[str, Tensor]:
    """`vertices` (V, 2) and `keypoints` (23, 2) are projected. `depths` are the latter's."""
    misses = (keypoints - seen.points).square().sum(dim=1)
    at = 2 * (vertices - seen.corners[0]) / (seen.corners[1] - seen.corners[0]) - 1
    strays = F.grid_sample(seen.outside[None, None], at[None, None], align_corners=False)
    depth_misses = (depths - seen.world[:, 2]) - (depths - seen.world[:, 2]).mean()
    return {
        "joints": 300 * (seen.confidence * misses / (1 + misses / 0.1**2)).sum(),
        "depth": 3 * (seen.confidence * depth_misses.square()).sum(),
        "outline": 3000 * torch.mean(strays.square()),
        "pose": 0.3 * pose[1:].square().sum(),
        "shape": 0.3 * shape.square().sum(),
    }
