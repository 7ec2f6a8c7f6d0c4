"""Parsing and fitting, on the measuring split of the street photos."""

import csv
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from benchmarks.common import Analysis, iou, options, report, save_sheet
from benchmarks.groups_of_labels import ACCESSORY, GROUPS, Confusion
from training.street import labelled_photos
from wearwhere.core import Host
from wearwhere.core.imaging import read_photo
from wearwhere.hooks.bodies import Body
from wearwhere.hooks.palette import DISTINCT_COLOURS, tinted
from wearwhere.hooks.people import SEEN, Joint
from wearwhere.hooks.subjects import everyone

HEIGHT = 1.7  # metres: a photo gives a build, not a size


def true_groups(photo: Path) -> np.ndarray:
    street = photo.parent.parent
    with (street / "tags.csv").open(newline="") as file:
        table = np.array([GROUPS.index(tag["group"]) for tag in csv.DictReader(file)], np.uint8)
    return table[np.asarray(Image.open(street / f"labels/{photo.stem}.png"))]


def body_mass_index(body: Body, shape: np.ndarray) -> float:
    """Of that shape at HEIGHT, with the density of water."""
    vertices = body.surface.rest + np.tensordot(shape, body.shapes, 1)
    vertices *= HEIGHT / np.ptp(vertices[:, 1])
    return float(1000 * np.linalg.det(vertices[body.surface.triangles]).sum() / 6 / HEIGHT**2)


def main(data: Path, out: Path) -> None:
    with_bystanders, alone = Confusion(), Confusion()
    fits, outside, builds, joint_errors, pictures = [], [], [], [], []
    host = Host(cache=out / "cache")  # so that the fit, read again below, is the same one
    for path in tqdm(labelled_photos(data, measuring=True), leave=False):
        truth, analysis = true_groups(path), Analysis.of(host, path)
        number = analysis.best_match(truth > 0)
        with_bystanders.add(truth, analysis.labels)
        alone.add(truth, analysis.labels * (analysis.instances == number))
        if not number:
            fits.append(0.0)
            continue
        counted = truth != ACCESSORY
        mesh = (analysis.parts[number - 1] > 0) & counted
        fits.append(iou(mesh, (truth > 0) & counted))
        outside.append((mesh & (truth == 0)).sum() / mesh.sum())

        context = host.context()
        subject = everyone(context, read_photo(path))[number - 1]
        fit, joints = subject.fit, subject.joints
        builds.append(body_mass_index(context.call("body_model"), fit.shape))
        limbs = np.arange(Joint.LEFT_SHOULDER, Joint.RIGHT_ANKLE + 1)
        misses = np.hypot(*(fit.camera.project(fit.keypoints) - joints.points)[limbs].T)
        joint_errors += [*misses[joints.confidence[limbs] > SEEN] / subject.box[3]]
        drawn = tinted(subject.photo.pixels, analysis.parts[number - 1], DISTINCT_COLOURS)
        pictures += [analysis.overlay, drawn]

    report("Eight-group mIoU, the labelled person", alone.mean_iou(), least=0.77)
    report("Eight-group mIoU, with passers-by as errors", with_bystanders.mean_iou(), least=0.77)
    report("Fit IoU", np.mean(fits), least=0.8)
    report("Share of the mesh outside the person", np.mean(outside), most=0.05)
    report("Fitted joints from detected ones, % of height", 100 * np.mean(joint_errors))
    for percentile in (5, 50, 95):
        report(
            f"Body mass index of the fits, percentile {percentile}",
            np.percentile(builds, percentile),
        )
    save_sheet(out / "street.jpg", pictures[:96], columns=12, height=400)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
