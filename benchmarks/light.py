"""Harmonisation: held-out people with shifted colours, put back into their own photo's light."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from benchmarks.common import options, report
from training.street import all_photos, labelled_photos, skin_tones
from wearwhere.core import Context, Host
from wearwhere.core.imaging import Photo, grown, read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.renderings import Rendering, Setting
from wearwhere.hooks.staging import as_source
from wearwhere.plugins.compositing.face_light import faces_lit
from wearwhere.plugins.compositing.skin_tone import depth_of_skin

SHIFTS = 3  # for each person


def shifted(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Exposure, a gain for each channel, and gamma: not the family that the network learnt from."""
    gains = np.exp(random.uniform(-0.4, 0.3) + random.uniform(-0.15, 0.15, 3))
    return (
        (255 * gains * (pixels / 255) ** np.exp(random.uniform(-0.25, 0.25)))
        .round()
        .clip(0, 255)
        .astype("u1")
    )


def harmonised(
    context: Context, source: Figure, pixels: np.ndarray, seen: np.ndarray, setting: Setting
) -> np.ndarray:
    """`seen` is how much of the person's own photo there is."""
    photo = Photo(np.dstack([pixels, seen * np.uint8(255)]))
    alpha = source.window.carry(source.labels > 0, photo.window) * np.uint8(255)
    inputs = {
        "source": replace(source, photo=photo),
        "person": Rendering(pixels, alpha, photo.window),
    }
    return context.call("harmonise_person", **inputs, setting=setting, amount=1.0, seed=0).pixels


def in_lab(colours: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(colours[None] / np.float32(255), cv2.COLOR_RGB2Lab)[0]


def report_tones(host: Host, data: Path) -> None:
    tones, readings = skin_tones(), {0: [], 0.5: [], 1: []}
    for path in tqdm(all_photos(data, measuring=True), leave=False):
        context, photo = host.context(), read_photo(path)
        for face in faces_lit(photo, choose(context, photo, None).labels)[:1]:
            readings[tones.get(path.stem, 0)].append(depth_of_skin(context, photo, face.box))
    for tone, read in readings.items():
        for percentile in (0, 10, 50, 90):
            name = f"Skin of depth {tone}, {len(read)} faces: percentile {percentile}"
            report(name, np.percentile(read, percentile))


def main(data: Path, out: Path) -> None:
    host, random = Host(cache=out / "cache"), np.random.default_rng(0)
    cases = ("with the other half of their street", "as a bare cut-out")
    gains, changes = ({case: [] for case in cases} for _ in range(2))
    for path in tqdm(labelled_photos(data, measuring=True), leave=False):
        context, photo = host.context(), read_photo(path)
        subject = choose(context, photo, None)
        source, truth = as_source(subject, photo), photo.pixels
        person = subject.labels.on(photo.window) > 0
        # The two photos share no scenery, or the shift could simply be read off it.
        left = np.arange(truth.shape[1]) < subject.person.head.x
        scene = Photo(np.dstack([truth, (left & ~grown(person, 4)) * np.uint8(255)]))
        nobody = Labels(np.zeros(photo.window.shape, np.uint8), photo.window)
        setting = Setting(scene, nobody, None, subject.person.head, subject.fit.pixels_per_metre)
        for case, seen in zip(cases, (person | ~left, person), strict=True):
            for _ in range(SHIFTS):
                wrong = shifted(truth, random)
                mended = harmonised(context, source, wrong, seen, setting)
                gains[case].append(
                    cv2.PSNR(mended[person], truth[person]) - cv2.PSNR(wrong[person], truth[person])
                )
            same = harmonised(context, source, truth, seen, setting)
            changes[case].append(
                np.linalg.norm(in_lab(same[person]) - in_lab(truth[person]), axis=1).mean()
            )
    for case in cases:
        report(f"dB gained, {case}", np.mean(gains[case]), least=3)
        report(f"ΔE of one who matches, {case}", np.mean(changes[case]), most=2)
    report_tones(host, data)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
