"""The person to be added: in their own pose, or in one that suits the scene."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Photo, Window, box_around, grow_box, grown, join_boxes, softened
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.heads import HeadMap
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.people import Joint, Joints
from wearwhere.hooks.poses import POINTS, Pose
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.cutout import cut_out
from wearwhere.plugins.person_insertion.posing import pose_person
from wearwhere.plugins.person_insertion.rendering import invented_in, render, with_refined_face
from wearwhere.plugins.person_insertion.silhouette import Silhouette, missing_from
from wearwhere.plugins.person_insertion.stands import Stand

CANVAS = 900  # pixels a side on which a new pose is tried out
ALIKE = 8  # drawn poses nearest the person's own, among which the most usual is taken


@dataclass(frozen=True, eq=False)
class Newcomer:
    """`fit` is their pose and `body` their outline in it, both in the pixels of their own photo."""

    subject: Subject
    source: Figure
    fit: Fit
    body: Silhouette
    invented: float = 0.0

    @property
    def reposed(self) -> bool:
        return self.fit is not self.source.fit

    def in_one_of(self, context: Context, poses: list[Pose]) -> Newcomer:
        """In the one of `poses` that their photo can best supply."""
        own = self.fit.camera.project(self.fit.keypoints[:POINTS])
        x, y, metre = Pose(own, np.ones(POINTS, bool)).place
        places = np.array([replace(pose, seen=np.ones(POINTS, bool)).place for pose in poses])[
            :, None
        ]
        points = (np.array([pose.points for pose in poses]) - places[..., :2]) / places[
            ..., 2:
        ] * metre + (x, y)
        trunk = slice(Joint.RIGHT_SHOULDER + 1), slice(Joint.LEFT_HIP, None)
        unlike = sum(
            np.linalg.norm(points[:, part] - own[part], axis=2).mean(axis=1) for part in trunk
        )
        near = np.argsort(unlike)[:ALIKE]
        pick = near[
            np.linalg.norm(points[near, None] - points[near], axis=3).sum(axis=(1, 2)).argmin()
        ]
        # The head and the legs stay their own: those are what a photo cannot turn.
        arms = slice(Joint.LEFT_ELBOW, Joint.RIGHT_WRIST + 1)
        wanted = self.fit.camera.project(self.fit.keypoints)
        wanted[Joint.LEFT_SHOULDER : POINTS] += 0.3 * (points[pick] - own)[Joint.LEFT_SHOULDER :]
        wanted[arms] = points[pick, arms]
        confidence = (np.arange(len(Joint)) < Joint.LEFT_KNUCKLES).astype(float)
        joints = Joints(wanted, np.zeros((len(Joint), 3)), confidence)
        fit = context.call(
            "pose_body", body=context.call("body_model"), shape=self.fit.shape, joints=joints
        )

        left, top, *size = grow_box(box_around(fit.points), 0.3 * metre)
        zoom = CANVAS / max(size)
        shift = -zoom * np.array([left, top])
        posed = pose_person(
            context,
            self.source,
            fit.moved(zoom, shift),
            Photo(np.zeros((CANVAS, CANVAS, 3), np.uint8)),
        )
        assert posed is not None  # the canvas was made to hold them
        x, y, width, height = posed.target.window.box
        window = replace(
            posed.target.window, box=(x / zoom + left, y / zoom + top, width / zoom, height / zoom)
        )
        figure = replace(
            posed.target,
            fit=fit,
            raster=replace(posed.target.raster, window=window),
            labels=posed.layout,
        )
        invented = invented_in(posed, posed.layout)
        body = Silhouette.of(
            figure,
            self.body.metre,
            missing=invented & ~grown((posed.layout > 0) & ~invented, 0.08 * figure.metre),
        )
        return Newcomer(
            self.subject,
            self.source,
            fit,
            replace(body, seat=self.body.seat),
            float(invented.sum() / max((posed.layout > 0).sum(), 1)),
        )

    def drawn(
        self, context: Context, stand: Stand, scene: Photo, complete: bool, seed: int
    ) -> tuple[Rendering, Labels]:
        """On the `scene`. To be `complete`, what their photo does not show is invented."""
        source, head = self.source, self.subject.person.head
        fit = self.fit.moved(stand.zoom, stand.shift)
        posed = pose_person(context, source, fit, scene) if self.reposed or complete else None
        if posed and self.reposed:
            person, layout = render(context, posed, seed)
            labels = Labels(layout, posed.target.window)
            return with_refined_face(context, person, labels, source, head, posed.head), labels

        person = cut_out(context, source, self.subject.labels, stand.zoom, stand.shift, scene.box)
        placed = replace(source.window, box=stand.move(source.window.box))
        if posed:
            gaps = grown(missing_from(source), 0.04 * source.metre)
            gaps = softened(gaps | ~source.photo.inside(source.window), 0.005 * source.metre)
            person = _completed(person, render(context, posed, seed)[0], gaps, placed)
        labels, to_source = Labels(source.labels, placed), HeadMap.undoing(stand.zoom, stand.shift)
        return with_refined_face(context, person, labels, source, head, to_source), labels


def _completed(real: Rendering, made: Rendering, gaps: np.ndarray, grid: Window) -> Rendering:
    """`real`, with `made` wherever `gaps`, from 0 to 1 on `grid`, says."""
    window = Window.over(join_boxes(real.window.box, made.window.box))
    weight = grid.carry(gaps, window, smooth=True, extend=True)
    alphas = [
        each.window.carry(each.alpha, window) * share
        for each, share in ((real, 1 - weight), (made, weight))
    ]
    colours = [each.window.carry(each.pixels, window, extend=True) for each in (real, made)]
    weights = alphas[0] + 1e-3 * (1 - weight), alphas[1] + 1e-3 * weight
    pixels = cv2.blendLinear(colours[0], colours[1], *weights)
    return Rendering(pixels, cv2.convertScaleAbs(alphas[0] + alphas[1]), window)
