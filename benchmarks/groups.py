"""How many people are found in the group photos.

`group_heads.csv` has a point on each head. It is model-labelled: detections were checked by eye,
false ones removed and missed people added. `tall` is 1 where 160 px or more of the person shows.
"""

import csv
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.common import Analysis, options, report, save_sheet
from wearwhere.core import Host
from wearwhere.core.imaging import read_photo
from wearwhere.hooks.palette import DISTINCT_COLOURS, tinted


def main(data: Path, out: Path) -> None:
    with Path(__file__).with_name("group_heads.csv").open(newline="") as file:
        heads = list(csv.DictReader(file))
    host, found, extra, pictures = Host(cache=False), [], 0, []
    for path in tqdm(sorted((data / "groups").iterdir()), leave=False):
        analysis = Analysis.of(host, path)
        unmatched = {person["number"] for person in analysis.people}
        for head in (head for head in heads if head["photo"] == path.name):
            # Found means that the head is in a mask, and that no one else's head was in it.
            number = analysis.instances[int(head["y"]), int(head["x"])]
            if head["tall"] == "1":
                found.append(number in unmatched)
            unmatched.discard(number)
        extra += len(unmatched)
        masks = tinted(read_photo(path).pixels, analysis.instances, DISTINCT_COLOURS)
        pictures += [masks, analysis.overlay]
    report(f"Share found, of {len(found)} people at least 160 px tall", np.mean(found), least=0.9)
    report("People reported whose mask holds no labelled head", extra)
    save_sheet(out / "groups.jpg", pictures, columns=6, height=400)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
