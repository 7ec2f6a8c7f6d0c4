"""One garment, one label: patches that look alike vote on what they are."""

import cv2
import numpy as np

from wearwhere.hooks.labels import Label
from wearwhere.plugins.perception.backbone import WIDTH

CLOTHES = np.array([Label.TOP, Label.OUTER, Label.DRESS, Label.BOTTOM, Label.SKIRT]) - 1
SHARPNESS = 12.0  # how fast a patch's say falls with the cosine between features
ROUNDS = 3
POWER = 2  # of the vote, against 1 for a pixel's own chances


def agree_on_garments(person: np.ndarray, labels: np.ndarray, features: np.ndarray) -> None:
    """Share out the garments' chances in `labels` (H, W, 16) anew, by `features` (h, w, C)."""
    rows, columns = features.shape[:2]
    own = [np.ascontiguousarray(labels[..., kind]) for kind in CLOTHES]
    pooled = [cv2.resize(p * person, (columns, rows), interpolation=cv2.INTER_AREA) for p in own]
    votes = np.stack(pooled, axis=2)
    voters = votes.sum(axis=2) > 0.15
    if voters.sum() < 2:
        return
    units = features[voters, -WIDTH:] - features[voters, -WIDTH:].mean(axis=0)
    units /= np.linalg.norm(units, axis=1, keepdims=True) + 1e-6
    say = np.exp(SHARPNESS * (np.einsum("ic,jc->ij", units, units) - 1))
    np.fill_diagonal(say, 0)
    agreed = votes[voters]
    for _ in range(ROUNDS):
        agreed = say @ agreed
        agreed /= agreed.sum(axis=1, keepdims=True)
    votes[:] = 1e-3
    votes[voters] += agreed
    voted = [p * cv2.resize(votes[..., k], person.shape[::-1]) ** POWER for k, p in enumerate(own)]
    rescale = sum(own) / (sum(voted) + 1e-20)
    for kind, chance in zip(CLOTHES, voted, strict=True):
        labels[..., kind] = chance * rescale
