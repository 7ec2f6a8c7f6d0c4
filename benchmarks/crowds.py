"""Parsing photos of several people, against the CIHP labels."""

from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from benchmarks.common import Analysis, options, report, save_sheet
from benchmarks.groups_of_labels import GROUPS, Confusion
from wearwhere.core import Host

CIHP_LABELS = {
    "background": [0],
    "hair": [2],
    "skin": [10, 13, 14, 15, 16, 17],
    "upper": [5, 7],
    "lower": [9, 12],
    "dress": [6],
    "shoes": [8, 18, 19],  # with socks, as in the street photos' groups
    "accessory": [1, 3, 4, 11],
}


def main(data: Path, out: Path) -> None:
    table = np.full(256, 255, np.uint8)
    for group, labels in CIHP_LABELS.items():
        table[labels] = GROUPS.index(group)
    host, confusion, overlays = Host(cache=False), Confusion(), []
    for path in tqdm(sorted((data / "crowds/images").iterdir()), leave=False):
        analysis = Analysis.of(host, path)
        truth = np.asarray(Image.open(data / f"crowds/labels/{path.stem}.png"))
        confusion.add(table[truth], analysis.labels)
        overlays.append(analysis.overlay)
    report("mIoU on crowds", confusion.mean_iou(), least=0.55)
    save_sheet(out / "crowds.jpg", overlays, columns=7, height=300)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
