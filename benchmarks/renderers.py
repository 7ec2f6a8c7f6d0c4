"""The networks of `insert` and `repose` against their twins, on held-out people."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import trange

from benchmarks.common import options, report_against_twin
from benchmarks.networks import cut_out, lpips
from training.exercises import Exercises
from training.perceptual import Lpips, perceptual_loss
from training.street import all_photos
from training.train_detail import halved
from training.train_edges import Edges
from training.train_frn import Faces
from wearwhere.core.imaging import Photo, grown, read_photo
from wearwhere.hooks.labels import Label, Labels, Part
from wearwhere.hooks.people import Head
from wearwhere.plugins.person_insertion import frn_inputs as frn
from wearwhere.plugins.person_insertion.posing import pose_person
from wearwhere.plugins.person_insertion.rendering import invented_in, render

EDGES, SIDE = 300, 64


def rendered(exercises: Exercises, measure: Lpips, half_length: bool) -> list[list[float]]:
    """LPIPS on what had to be invented, for a bent, partly hidden person in their true layout."""
    scores = []
    for number in trange(len(exercises.people), leave=False):
        exercise = exercises[number]
        truth, source = exercise.truth, exercise.source
        uses = ({"render_person": name, "synthesise": "has"} for name in ("warped", "mcrn"))
        contexts = [exercises.host.context(use) for use in uses]
        if half_length:
            waist = int(source.project(source.fit.joints[Part.LOWER_SPINE.joint])[1])
            below = np.indices(source.labels.shape)[0] > waist
            source = replace(source, labels=source.labels * ~below, others=below)
        drawn = truth.window.carry(truth.labels * (truth.labels != Label.BAG), truth.photo.window)
        posed = pose_person(
            contexts[0], source, truth.fit, Photo(np.zeros_like(truth.photo.pixels)), drawn
        )
        grid, invented = posed.target.window, invented_in(posed, posed.layout)
        if invented.any():
            people = [render(context, posed, 0)[0] for context in contexts]
            answer = cut_out(truth.photo.view(grid), posed.layout)
            scores.append(
                [
                    lpips(
                        measure,
                        cut_out(p.window.shrink(p.pixels, grid), posed.layout),
                        answer,
                        invented,
                    )
                    for p in people
                ]
            )
    return scores


def refined(exercises: Exercises, measure: Lpips) -> list[list[float]]:
    """LPIPS on faces that were enlarged and given seams."""
    faces, scores = Faces(exercises.people, exercises.host.context()), []
    for number in range(len(faces)):
        inputs, _, truth = faces.example(number, np.random.default_rng(number))
        shown, real = (np.ascontiguousarray(inputs[..., part]) for part in (frn.RENDERED, frn.REAL))
        face, zoom = inputs[..., frn.ON_FACE] > 127, frn.MOST_ZOOM ** (inputs[0, 0, -1] / 255)
        head = Head(len(real) / 2, len(real) / 2, len(real) / 1.6)
        given = {
            "photo": Photo(real),
            "head": head,
            "rendered": shown,
            "real": real,
            "face": face,
            "zoom": zoom,
        }
        answers = [
            exercises.host.context({"refine_face": n}).call("refine_face", **given)
            for n in ("real-face", "frn")
        ]
        scores.append([lpips(measure, answer, truth, grown(face, 2)) for answer in answers])
    return scores


def matted(exercises: Exercises, data: Path, real: bool) -> list[list[float]]:
    """The mean error of alpha, along a roughly given outline."""
    edges, scores = Edges(data, measuring=True), []
    for number in range(EDGES):
        example = edges.example(np.random.default_rng(number), real, SIDE)
        photo = Photo(np.ascontiguousarray(example[..., :3]))
        rough = np.where(example[..., 4] > 127, Label.HAIR, Label.TOP).astype(np.uint8) * (
            example[..., 3] > 127
        )
        given = {"photo": photo, "labels": Labels(rough, photo.window), "window": photo.window}
        answers = [
            exercises.host.context({"matte": n}).call("matte", **given)
            for n in ("colour-line", "edge-net")
        ]
        scores.append(
            [np.abs(answer.astype(int) - example[..., 5]).mean() / 255 for answer in answers]
        )
    return scores


def enlarged(exercises: Exercises, measure: Lpips, data: Path) -> list[list[float]]:
    """LPIPS on pieces of photos that were halved and compressed."""
    photos, scores = [read_photo(path).pixels for path in all_photos(data, measuring=True)], []
    contexts = [exercises.host.context({"enlarge": name}) for name in ("bicubic", "detail-net")]
    for number in range(len(exercises.people)):
        small, truth = halved(photos, np.random.default_rng(number), 2 * SIDE)
        answers = [each.call("enlarge", pixels=small.copy()) for each in contexts]
        scores.append([lpips(measure, a, truth, np.ones(truth.shape[:2], bool)) for a in answers])
    return scores


def main(data: Path, out: Path) -> None:
    exercises, measure = (
        Exercises(data, out / "exercises", measuring=True),
        perceptual_loss(stages=5).cpu(),
    )
    for name, scores in {
        "render_person, partly hidden": rendered(exercises, measure, half_length=False),
        "render_person, hidden from the waist": rendered(exercises, measure, half_length=True),
        "refine_face": refined(exercises, measure),
        "enlarge": enlarged(exercises, measure, data),
        "matte, composites": matted(exercises, data, real=False),
        "matte, real outlines": matted(exercises, data, real=True),
    }.items():
        report_against_twin(name, scores)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
