"""What the benchmarks share: their options, `analyze`'s files, contact sheets and the report."""

import argparse
import csv
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from training.street import labelled_photos
from wearwhere.core import Host, Result


def options(description: str | None, **folders: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of street/, crowds/ and groups/")
    for name, about in folders.items():
        parser.add_argument(name, type=Path, help=about)
    parser.add_argument("--out", type=Path, default=Path("out"), help="where contact sheets go")
    return parser.parse_args()


@dataclass(frozen=True, eq=False)
class Analysis:
    """The files of `analyze`, read back. Maps are (H, W) uint8."""

    people: list[dict[str, Any]]
    overlay: np.ndarray
    instances: np.ndarray
    labels: np.ndarray
    parts: list[np.ndarray]

    @classmethod
    def of(cls, host: Host, photo: Path | np.ndarray) -> Analysis:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            host.run("analyze", photo=photo).save(folder)
            people = json.loads((folder / "people.json").read_bytes())["people"]
            files = ["overlay", "instances", "labels"]
            files += [f"person-{person['number']}/parts" for person in people]
            maps = [np.asarray(Image.open(folder / f"{file}.png")) for file in files]
        return cls(people, *maps[:3], parts=maps[3:])

    def best_match(self, mask: np.ndarray) -> int:
        """The number of the person who covers most of `mask`, or 0."""
        covered = np.bincount(self.instances[mask], minlength=2)
        covered[0] = 0
        return int(covered.argmax())


def iou(a: np.ndarray, b: np.ndarray) -> float:
    return float((a & b).sum() / max((a | b).sum(), 1))


def measuring_pairs(data: Path) -> list[tuple[Path, Path]]:
    with (data / "street/pairs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [(data / "street" / row["source"], data / "street" / row["target"]) for row in rows]


def seeded_pairs(data: Path) -> list[tuple[Path, Path]]:
    """100 pairs of the measuring split, in which no photo is a source or a target twice."""
    photos = np.random.default_rng(0).permutation(labelled_photos(data, measuring=True))
    return list(zip(photos[:100], photos[1:101], strict=True))


def face_mask(host: Host, target: Path, result: Result) -> np.ndarray:
    """The hull that `analyze` gives for the face of the person whom `result` dressed."""
    people = host.run("analyze", photo=target).details["people"]
    hull = np.array(people[result.details["target_person"]["number"] - 1]["face"]).reshape(-1, 2)
    mask = np.zeros(result.image.shape[:2], np.uint8)
    return cv2.fillConvexPoly(mask, hull.round().astype(np.int32), 1) > 0 if len(hull) else mask > 0


def report(name: str, value: float, least: float | None = None, most: float | None = None) -> None:
    limits = [
        f"{word} {x:g}" for word, x in (("at least", least), ("at most", most)) if x is not None
    ]
    met = (least is None or value >= least) and (most is None or value <= most)
    verdict = f"{', '.join(limits)}: {'met' if met else 'MISSED'}" if limits else ""
    print(f"{name:58}{value:8.3f}  {verdict}".rstrip(), flush=True)


def report_against_twin(name: str, errors: Sequence[Sequence[float]]) -> None:
    """Each row of `errors` is the twin's, then the network's."""
    twin, network = np.array(errors).T
    report(f"{name}: the twin, mean of {len(twin)}", twin.mean())
    report(f"{name}: the network", network.mean(), most=round(twin.mean(), 3))
    report(f"{name}: share where the network is better", (network < twin).mean())


def save_sheet(path: Path, pictures: list[np.ndarray], columns: int, height: int) -> None:
    """Rows of `columns` pictures, each scaled to `height`."""
    scaled = [
        cv2.resize(p, (round(p.shape[1] * height / len(p)), height), interpolation=cv2.INTER_AREA)
        for p in pictures
    ]
    rows = [np.hstack(scaled[start : start + columns]) for start in range(0, len(scaled), columns)]
    width = max(row.shape[1] for row in rows)
    padded = [np.pad(row, ((0, 4), (0, width - row.shape[1]), (0, 0))) for row in rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.vstack(padded)).save(path)
    print(f"Wrote {path}")
