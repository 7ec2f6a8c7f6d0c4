"""Transfer on 100 seeded pairs of the measuring split, judged against the data set's labels.

The results are kept in OUT/results for `benchmarks.realism`.
"""

import csv
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tqdm import tqdm

from benchmarks.common import face_mask, options, report, seeded_pairs
from training.street import read_labels
from wearwhere.core import Edit, Host
from wearwhere.core.imaging import Window, grown, read_photo, touching
from wearwhere.hooks.labels import GARMENTS, Label, among

CLOTHES = ("Top", "Bottom", "Dress")
TORSO, LEGS, SHINS = (0.22, 0.42), (0.55, 0.87), (0.78, 0.87)  # shares of a person's height
DIFFERENT = 15  # delta E
SEAM = 10  # pixels around the old and the new person that may be filled or blended


def band(labels: np.ndarray, shares: tuple[float, float]) -> np.ndarray:
    _, top, _, height = cv2.boundingRect(labels)
    rows = (np.arange(len(labels))[:, None] - top) / height
    return (labels > 0) & (rows >= shares[0]) & (rows < shares[1])


def covered_by(result: Edit, names: tuple[str, ...]) -> np.ndarray:
    mask = np.zeros(result.image.shape[:2], bool)
    for layer in result.layers:
        if layer.name in names:
            mask[Window.over(layer.box).slices] |= layer.pixels[..., 3] > 127
    return mask


def torso_colour(pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    torso = band(labels, TORSO) & among(labels, GARMENTS)
    return cv2.cvtColor(pixels[torso][None] / np.float32(255), cv2.COLOR_RGB2Lab)[0].mean(axis=0)


def detail(pixels: np.ndarray, mask: np.ndarray) -> float:
    edges = cv2.Laplacian(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.CV_32F)
    return float(np.abs(edges)[grown(mask, -3)].mean())


def wears_long_trousers(photo: Path, labels: np.ndarray) -> bool:
    street = photo.parent.parent
    with (street / "tags.csv").open(newline="") as file:
        tags = [
            int(t["index"])
            for t in csv.DictReader(file)
            if t["tag"] in ("jeans", "pants", "leggings")
        ]
    trousers = among(np.asarray(Image.open(street / f"labels/{photo.stem}.png")), tags)
    return bool(trousers[band(labels, SHINS)].mean() > 0.7)


def main(data: Path, out: Path) -> None:
    host = Host(cache=out / "cache")
    nearer, covered, details, faces, backgrounds, confidences = [], [], [], [], [], []
    (out / "results").mkdir(parents=True, exist_ok=True)
    for number, (source, target) in enumerate(tqdm(seeded_pairs(data), leave=False)):
        result = host.run("transfer", source=source, target=target)
        result.save(out / f"results/{number}.png")
        theirs, ours = read_labels(source), read_labels(target)
        given, before, after = read_photo(source).pixels, read_photo(target).pixels, result.image
        edited = (before != after).any(axis=2)

        wanted, old, new = (
            torso_colour(given, theirs),
            torso_colour(before, ours),
            torso_colour(after, ours),
        )
        if np.linalg.norm(wanted - old) > DIFFERENT:
            nearer.append(np.linalg.norm(new - wanted) < np.linalg.norm(new - old))
        bare = touching(band(ours, LEGS) & (ours == Label.SKIN), band(ours, SHINS))  # not the hands
        if wears_long_trousers(source, theirs) and bare[band(ours, SHINS)].mean() > 0.5:
            covered.append(covered_by(result, (*CLOTHES, "Shoes"))[bare].mean() >= 0.9)
        details.append(
            detail(after, covered_by(result, CLOTHES)) / detail(given, among(theirs, GARMENTS))
        )
        faces.append(not edited[face_mask(host, target, result)].any())
        person = (ours > 0) | covered_by(
            result, (*CLOTHES, "Shoes", "Skin", "Accessories", "Background")
        )
        backgrounds.append(not edited[~grown(person, SEAM)].any())
        confidences.append(result.details["confidence"])

    report(f"Torso nearer the source's colour, of {len(nearer)} pairs", np.mean(nearer), least=0.95)
    report(f"Long trousers cover bare legs, of {len(covered)} pairs", np.mean(covered), least=0.85)
    report("Fine detail against the source's, median", np.median(details), least=0.8, most=1.25)
    for percentile in (5, 25, 75, 95):
        report(f"  percentile {percentile}", np.percentile(details, percentile))
    report("Pairs with the face identical", np.mean(faces), least=1)
    report("Pairs with the background identical past the fill", np.mean(backgrounds), least=1)
    report("Pairs of low confidence", np.mean(np.array(confidences) < 0.5))


if __name__ == "__main__":
    main(**vars(options(__doc__)))
