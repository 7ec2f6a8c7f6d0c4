"""`insert` on the 34 groups: three people each to look at, then boxes, order and faces."""

from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from benchmarks.common import Analysis, options, report, save_sheet
from training.street import labelled_photos
from wearwhere.core import Edit, Host
from wearwhere.core.imaging import Photo, read_photo

PEOPLE, A_SHEET = 3, 4
FILLED = 0.05  # of the box's height, by which its top, bottom and middle may be missed


def fills(result: Edit, box: tuple[int, ...]) -> bool:
    layer = next(layer for layer in result.layers if layer.name == "Person")
    x, y, width, height = cv2.boundingRect((layer.pixels[..., 3] > 127).view(np.uint8))
    x, y = x + layer.offset[0], y + layer.offset[1]
    misses = y - box[1], y + height - box[1] - box[3], x + width / 2 - box[0] - box[2] / 2
    return max(map(abs, misses)) <= FILLED * box[3]


def faces_in(found: Analysis) -> np.ndarray:
    mask = np.zeros(found.labels.shape, np.uint8)
    for person in found.people:
        if person["face"]:
            cv2.fillConvexPoly(mask, np.array(person["face"]).round().astype(np.int32), 1)
    return mask > 0


def main(data: Path, out: Path) -> None:
    host, random = Host(cache=out / "cache"), np.random.default_rng(0)
    groups = sorted((data / "groups").iterdir())
    people = np.resize(
        random.permutation(labelled_photos(data, measuring=True)), (len(groups), PEOPLE)
    )
    pictures, uncovered, filled, kept, covered = [], [], [], 0, 0
    for group, three in zip(tqdm(groups, leave=False), people, strict=True):
        before, found = read_photo(group).pixels, Analysis.of(host, group)
        for person in three:
            after = Photo(host.run("insert", person=person, scene=group).image).pixels
            same, faces = (after == before).all(axis=2), faces_in(found)
            uncovered.append(same[faces].all())
            pictures.append(after)

        height = round(len(before) * random.uniform(0.6, 0.9))
        width = round(0.36 * height)
        box = (
            random.integers(10, before.shape[1] - width - 10),
            random.integers(len(before) - height),
            width,
            height,
        )
        result = host.run("insert", person=three[0], scene=group, box=box, order="back")
        filled.append(fills(result, box))
        x, y, width, height = box
        inside = np.s_[y : y + height, x : x + width]
        theirs = found.instances[inside] > 0
        kept += (Photo(result.image).pixels == before).all(axis=2)[inside][theirs].sum()
        covered += theirs.sum()
    report(
        f"Of {len(uncovered)} insertions, with every outlined face identical",
        np.mean(uncovered),
        least=1,
    )
    report(f"Of {len(filled)} boxes, filled before occlusion", np.mean(filled), least=0.9)
    report("With --order back, people's pixels kept inside the box", kept / covered, least=0.97)
    for sheet, start in enumerate(range(0, len(pictures), PEOPLE * A_SHEET), 1):
        save_sheet(
            out / f"inserted-{sheet}.png", pictures[start : start + PEOPLE * A_SHEET], PEOPLE, 400
        )


if __name__ == "__main__":
    main(**vars(options(__doc__)))
