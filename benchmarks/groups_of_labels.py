"""The eight groups that parsing is scored on, and one confusion matrix over them."""

import numpy as np

GROUPS = ("background", "hair", "skin", "upper", "lower", "dress", "shoes", "accessory")
ACCESSORY = GROUPS.index("accessory")
GROUP_OF_PUBLIC_LABEL = np.array([0, 1, 2, 2, 3, 4, 2, 6, 5, 7, 3, 7, 7], np.uint8)


class Confusion:
    def __init__(self) -> None:
        self.counts = np.zeros((len(GROUPS), len(GROUPS)), np.int64)

    def add(self, truth: np.ndarray, public_labels: np.ndarray) -> None:
        """`truth` holds groups; any other value is ignored."""
        counted = truth < len(GROUPS)
        cells = truth[counted] * len(GROUPS) + GROUP_OF_PUBLIC_LABEL[public_labels[counted]]
        self.counts += np.bincount(cells, minlength=self.counts.size).reshape(self.counts.shape)

    def mean_iou(self) -> float:
        """Print each labelled group's IoU, and return their mean."""
        hits, labelled = np.diag(self.counts), self.counts.sum(axis=1)
        ious = hits / np.maximum(labelled + self.counts.sum(axis=0) - hits, 1)
        print("  ".join(f"{GROUPS[group]} {ious[group]:.2f}" for group in np.flatnonzero(labelled)))
        return float(ious[labelled > 0].mean())
