"""Whether a gradient-boosted classifier can tell a drawn newcomer from the real, held-out one."""

from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold, cross_val_score
from tqdm import tqdm

from benchmarks.common import options, report
from training.group_scenes import LEAST_POINTS, GroupScene, read_scenes
from wearwhere.core import Context, Host
from wearwhere.hooks.poses import Pose

DRAWS = 6  # the first that would pass as a usable person is taken, as the real ones did


def features(newcomer: Pose, others: list[Pose], frame: np.ndarray) -> np.ndarray:
    """Place, size and pose, on their own and against the others. Unseen points are NaN."""

    def stance(pose: Pose) -> np.ndarray:
        points = (pose.points - pose.place[:2]) / pose.place[2]
        return np.where(pose.seen[:, None], points, np.nan).ravel()

    own, places = newcomer.place, np.array([other.place for other in others])
    offsets = np.column_stack([(places[:, :2] - own[:2]) / own[2], np.log(places[:, 2] / own[2])])
    gaps = np.hypot(*offsets[:, :2].T)
    nearest = gaps.argmin()
    misses = np.abs(stance(newcomer) - stance(others[nearest]))
    unlike = np.nansum(misses) / max(np.isfinite(misses).sum(), 1)
    in_frame = own / frame[[2, 3, 3]]
    against = [
        offsets[nearest],
        np.abs(offsets[nearest]),
        offsets.mean(0),
        offsets.min(0),
        offsets.max(0),
    ]
    return np.concatenate([in_frame, *against, [gaps.min(), unlike, len(others)], stance(newcomer)])


def examples(context: Context, scene: GroupScene, number: int, boxed: bool) -> list[np.ndarray]:
    """The real newcomer's features, then a drawn one's."""
    people = [Pose(*pose) for pose in zip(scene.points, scene.seen, strict=True)]
    held = int(np.random.default_rng(number).integers(len(people)))
    real, box = people.pop(held), tuple(scene.boxes[held]) if boxed else None
    inputs = {"frame": tuple(scene.frame), "people": people, "box": box}
    drawn = context.call("placement", **inputs, count=DRAWS, seed=number)
    drawn = [Pose(pose.points.round(), pose.seen) for pose in drawn]  # as COCO's are whole pixels
    usable = [pose for pose in drawn if pose.seen.sum() >= LEAST_POINTS and pose.place[2] > 0]
    return [features(pose, people, scene.frame) for pose in (real, *usable[:1])] if usable else []


def main(data: Path, out: Path) -> None:
    scenes, host = read_scenes(data, measuring=True), Host(cache=False)
    for plugin in ("egn", "beside"):
        for boxed in (False, True):
            rows = [
                row
                for number, scene in enumerate(tqdm(scenes, leave=False))
                for row in examples(host.context({"placement": plugin}), scene, number, boxed)
            ]
            pairs = np.arange(len(rows))
            classifier = HistGradientBoostingClassifier(random_state=0)
            right = cross_val_score(
                classifier, rows, pairs % 2, groups=pairs // 2, cv=GroupKFold(5)
            )
            name = f"{plugin}, {'with' if boxed else 'without'} a box, {len(rows) // 2} scenes"
            report(name, right.mean(), most=0.6 if plugin == "egn" else None)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
