"""`repose` on the 94 DeepFashion pairs, beside copying the source and the published outputs."""

import csv
import json
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.common import options, report, save_sheet
from wearwhere.core import Host, InputError
from wearwhere.core.imaging import read_photo

METRICS = ("lpips", "ssim", "dpbs", "dpis")
TARGETS = {"no back": (0.213, 0.761), "back": (0.315, 0.660)}  # LPIPS and SSIM


def keypoints(pairs: Path) -> dict[str, dict[str, object]]:
    """OpenPose JSON by photo."""
    poses = {}
    for line in (pairs / "DATA/fasion-annotation-test.csv").read_text().splitlines()[1:]:
        name, y, x = line.split(":")
        x, y = (np.array(json.loads(values)) for values in (x, y))
        poses[name] = {
            "people": [{"pose_keypoints_2d": np.column_stack([x, y, x >= 0]).ravel().tolist()}]
        }
    return poses


def main(data: Path, out: Path, pairs: Path) -> None:
    host, poses, pictures = Host(cache=out / "cache"), keypoints(pairs), []
    scored = {(group, who): [] for group in TARGETS for who in ("ours", "published", "copy")}
    with (data / "pose-pairs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in tqdm(rows, leave=False):
        source, truth, published = np.hsplit(read_photo(pairs / row["strip"]).pixels, 3)
        try:
            ours = host.run("repose", person=source, pose=poses[row["target_name"]]).image
        except InputError as error:
            print(f"Refused, and scored as a copy: {error}")
            ours = source
        group = "back" if "back" in row["source_name"] + row["target_name"] else "no back"
        for who, picture in (("ours", ours), ("published", published), ("copy", source)):
            scored[group, who].append((truth, picture))
        pictures += [each[:, 40:-40] for each in (source, truth, ours)]
    for sheet, start in enumerate(range(0, len(pictures), 72), 1):
        save_sheet(out / f"poses-{sheet}.png", pictures[start : start + 72], 12, 256)
    for (group, who), each in scored.items():
        figures, ours = host.score(each, METRICS), who == "ours"
        name = f"{len(each)} pairs, {group}, {who}"
        report(f"{name}: LPIPS", figures["lpips"], most=TARGETS[group][0] if ours else None)
        report(f"{name}: SSIM", figures["ssim"], least=TARGETS[group][1] if ours else None)
        report(f"{name}: DPBS", figures["dpbs"])
        report(f"{name}: DPIS", figures["dpis"])


if __name__ == "__main__":
    main(**vars(options(__doc__, pairs="a checkout of the repository that holds the pose pairs")))
