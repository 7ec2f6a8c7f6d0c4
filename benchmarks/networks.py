"""Each network against its non-learned twin: LPIPS on held-out reconstruction."""

from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import trange

from benchmarks.common import options, report_against_twin, save_sheet
from training.beneath_data import Wearer, borrowed_cover, covered_in, well_fitted
from training.exercises import Exercise, Exercises
from training.perceptual import Lpips, perceptual_loss
from training.street import labelled_photos
from training.train_colours import hide, seen_colours
from wearwhere.core import Context, Host
from wearwhere.core.imaging import OUTSIDE_GREY, area_around, grown
from wearwhere.hooks.figures import Figure
from wearwhere.plugins.appearance_transfer.beneath_inputs import to_grid
from wearwhere.plugins.appearance_transfer.pattern import Pattern

SHRINK = 2  # whole figures are compared at half the working size


def lpips(
    measure: Lpips, picture: np.ndarray, truth: np.ndarray, mask: np.ndarray, step: int = 1
) -> float:
    """Over `mask`, with every `step` pixels averaged."""
    area = area_around(mask, 32)
    arrays = (picture[area], truth[area], mask[area][..., None])
    tensors = [torch.tensor(array).permute(2, 0, 1)[None].float() for array in arrays]
    with torch.no_grad():
        return measure(*(torch.nn.functional.avg_pool2d(each, step) for each in tensors)).item()


def cut_out(pixels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.where(labels[..., None] > 0, pixels, np.uint8(OUTSIDE_GREY))


def rebuilt(exercise: Exercise, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """The person as the context's plugins dress them, and what was invented."""
    layout, painting, _ = exercise.attempt(context)
    pixels = painting.window.shrink(painting.pixels, exercise.truth.window)
    return cut_out(pixels, layout), painting.invented & (exercise.truth.labels > 0)


def completed(figure: Figure, context: Context, number: int) -> tuple[np.ndarray, ...]:
    """The mesh drawn with some vertices completed; with their true colours; and where they are."""
    surface, (colours, seen) = figure.fit.surface, seen_colours(figure)
    hidden = seen & hide(surface.rest, np.random.default_rng(number))
    known = seen & ~hidden
    guess = context.call(
        "complete_colours", surface=surface, colours=colours * known[:, None], known=known
    )
    draw = figure.raster.interpolate
    return (
        draw(np.where(hidden[:, None], guess, colours)),
        draw(colours),
        figure.raster.nearest(hidden),
    )


def mislabelled(host: Host, data: Path) -> list[tuple[float, ...]]:
    """The share of each trunk, behind others' hair, arms and bags, that is completed wrongly."""
    found = (well_fitted(host, path) for path in labelled_photos(data, measuring=True))
    figures, random, shares = list(filter(None, found)), np.random.default_rng(0), []
    people = [Wearer.of(host, figure) for figure in figures]
    for figure in figures:
        pattern = Pattern.of(host.context(), figure)
        own, matrix = covered_in(pattern), to_grid(pattern.skeleton)
        cover = borrowed_cover(people, random).view(np.uint8)
        cover = cv2.warpAffine(cover, matrix, own.shape[::-1], flags=cv2.INTER_NEAREST) > 0
        if (judged := cover & ~own & pattern.skeleton.trunk).any():
            answers = [
                host.context({"complete_labels": name}).call(
                    "complete_labels", figure=figure, hidden=own | cover
                )
                for name in ("nearest-worn", "beneath-net")
            ]
            shares.append(tuple((a.index != figure.labels)[judged].mean() for a in answers))
    return shares


def main(data: Path, out: Path) -> None:
    exercises, measure = (
        Exercises(data, out / "exercises", measuring=True),
        perceptual_loss(stages=5).cpu(),
    )
    scores: dict[str, list[tuple[float, float]]] = {"colours": [], "layout": [], "has": []}
    pictures = []
    for number in trange(len(exercises.people), leave=False):
        exercise, context = exercises[number], exercises.host.context
        truth = cut_out(exercise.truth.pixels, exercise.truth.labels)
        twin, invented = rebuilt(exercise, context())
        laid = rebuilt(exercise, context({"warp_layout": "layout-net"}))[0]
        refined = rebuilt(exercise, context({"synthesise": "has"}))[0]
        person = grown(exercise.truth.labels > 0, 8)
        scores["layout"].append(
            tuple(lpips(measure, p, truth, person, SHRINK) for p in (twin, laid))
        )
        if invented.any():
            scores["has"].append(tuple(lpips(measure, p, truth, invented) for p in (twin, refined)))
        drawn = [
            completed(exercise.truth, context({"complete_colours": name}), number)
            for name in ("geodesic", "softmax")
        ]
        if drawn[0][2].any():
            scores["colours"].append(tuple(lpips(measure, *each, SHRINK) for each in drawn))
        pictures += [truth, twin, laid, refined]
    for name, pairs in scores.items():
        report_against_twin(name, pairs)
    report_against_twin("labels", mislabelled(exercises.host, data))
    save_sheet(out / "networks.jpg", pictures[:48], columns=12, height=500)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
