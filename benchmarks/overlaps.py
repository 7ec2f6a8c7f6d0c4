"""Each person's mask, in measuring street photos pasted over one another."""

from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from benchmarks.common import Analysis, iou, options, report, save_sheet
from training.street import labelled_photos, read_labels
from wearwhere.core import Host
from wearwhere.core.imaging import read_photo
from wearwhere.hooks.palette import DISTINCT_COLOURS, tinted

SCENES = 30
OVERLAP = (0.25, 0.5)  # of the narrower person's box


def pasted(photos: list[Path], random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The first photo, widened, with the others' people to each side; and whose each pixel is."""
    image = np.pad(read_photo(photos[0]).pixels, ((0, 0), (170, 170), (0, 0)), mode="edge")
    owner = np.pad(read_labels(photos[0]) > 0, ((0, 0), (170, 170))).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(owner)
    for number, (path, side) in enumerate(
        zip(photos[1:], random.permutation([-1, 1]), strict=False), 2
    ):
        mask = (read_labels(path) > 0).astype(np.uint8)
        left, top, across, down = cv2.boundingRect(mask)
        scale = height / down * random.uniform(0.92, 1.04)
        apart = (width + across * scale) / 2 - random.uniform(*OVERLAP) * min(width, across * scale)
        shift = (
            x + width / 2 + side * apart - scale * (left + across / 2),
            y + height - scale * (top + down),
        )
        matrix, size = np.column_stack([scale * np.eye(2), shift]), owner.shape[::-1]
        shown = cv2.warpAffine(mask, matrix, size) > 0
        if random.random() < 0.5:
            shown &= owner == 0  # behind
        image[shown] = cv2.warpAffine(read_photo(path).pixels, matrix, size)[shown]
        owner[shown] = number
    return image, owner


def main(data: Path, out: Path) -> None:
    host, random = Host(cache=False), np.random.default_rng(0)
    photos, ious, pictures = labelled_photos(data, measuring=True), [], []
    for scene in trange(SCENES, leave=False):
        image, owner = pasted(list(random.choice(photos, 2 + scene % 2, replace=False)), random)
        analysis = Analysis.of(host, image)
        for person in range(1, owner.max() + 1):
            number = analysis.best_match(owner == person)
            ious.append(iou(analysis.instances == number, owner == person) if number else 0.0)
        pictures.append(tinted(image, analysis.instances, DISTINCT_COLOURS))
    report(f"Mask IoU, mean of {len(ious)} overlapping people", np.mean(ious), least=0.85)
    report("Share of them at 0.85 or more", np.mean(np.array(ious) >= 0.85))
    report("The worst", min(ious))
    save_sheet(out / "overlaps.jpg", pictures, columns=6, height=400)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
