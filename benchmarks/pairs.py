"""Transfer on the 40 measuring pairs: what must not change, and sheets to look at."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.common import face_mask, measuring_pairs, options, report, save_sheet
from training.street import read_labels
from wearwhere.core import Host
from wearwhere.core.imaging import distance_to, read_photo

FAR = 0.15  # of the person's height: past the reach of any skirt or coat
PAIRS_A_SHEET = 10


def main(data: Path, out: Path) -> None:
    host = Host(cache=out / "cache")
    untouched = next(m.measure for m in host.gather("metrics") if m.name == "untouched")
    faces, backgrounds, pictures = [], [], []
    for source, target in tqdm(measuring_pairs(data), leave=False):
        result = host.run("transfer", source=source, target=target)
        before, person = read_photo(target).pixels, read_labels(target) > 0
        face = face_mask(host, target, result)
        if face.any():
            faces.append(untouched(before[face], result.image[face]) == 1)
        far = distance_to(person) > FAR * np.ptp(np.nonzero(person)[0])
        backgrounds.append(untouched(before[far], result.image[far]) == 1)
        pictures += [read_photo(source).pixels, before, result.image]
    report("Pairs that ran", len(backgrounds), least=40)
    report(f"Share of the {len(faces)} outlined faces that are identical", np.mean(faces), least=1)
    report("Share of pairs with the far background identical", np.mean(backgrounds), least=1)
    save_sheet(out / "pairs.jpg", pictures, columns=15, height=400)
    for sheet, start in enumerate(range(0, len(pictures), 3 * PAIRS_A_SHEET), 1):
        save_sheet(out / f"pairs-{sheet}.jpg", pictures[start : start + 3 * PAIRS_A_SHEET], 6, 830)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
