"""The `pose_body` hook: the fitter's solver on keypoints alone, with the build held."""

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.hooks.bodies import Body, Fit
from wearwhere.hooks.people import SEEN, Joint, Joints
from wearwhere.hooks.poses import POINTS, places_of
from wearwhere.plugins.body.cross_check import both
from wearwhere.plugins.body.fitter import Problem
from wearwhere.plugins.body.prior import Prior
from wearwhere.plugins.body.skinning import Rig

STEPS = 10
YAWS = (0, 55, -55, 125, -125, 180)  # degrees
WRONG_SIDE = 6.0  # the cost of a point that is seen from behind, or missing though it faces us
LIMBS = ("SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE")
GUESSED, THIGH, SQUARE_ON = 0.45, 0.38, 0.27  # a confidence; metres; metres between shoulders
SIDED = ("EAR", "ELBOW", "WRIST")


@hookimpl
def pose_body(body: Body, shape: np.ndarray, joints: Joints) -> Fit:
    if joints.world.any():
        return _solve(body, shape, joints, flat=False)[1]
    # Flat keypoints look the same turned toward us or away, so both are tried.
    rig = Rig.of(body)
    usual = rig.pose(Prior(rig.size, shape).usual).points[rig.vertex_count :]
    seen, attempts = joints.confidence > SEEN, []
    joints = _with_likely_limbs(joints)
    placed = joints.confidence > 0
    for yaw in YAWS:
        world = usual @ cv2.Rodrigues(np.array([0, np.radians(yaw), 0]))[0]
        spreads = [xy[seen].std(axis=0) for xy in (joints.points, world[:, :2])]
        scale = np.hypot(*spreads[0]) / np.hypot(*spreads[1])
        laid = scale * (world[:, :2] - world[seen, :2].mean(axis=0)) + joints.points[seen].mean(0)
        whole = Joints(np.where(placed[:, None], joints.points, laid), world, joints.confidence)
        cost, fit = _solve(body, shape, whole, flat=True)
        attempts.append((cost + WRONG_SIDE * _contradictions(fit, seen), fit))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _with_likely_limbs(joints: Joints) -> Joints:
    """From the side a missed arm is tucked behind. A knee with no ankle is only a direction."""
    points, confidence = joints.points.copy(), joints.confidence.copy()
    seen = confidence > SEEN
    x, y, metre = places_of(points[:POINTS], seen[:POINTS])
    hips = [hip for hip in both("HIP") if seen[hip]]
    spine = points[hips].mean(axis=0) - (x, y) if hips else np.array([0, 0.5 * metre])
    left, right = both("SHOULDER")
    side_on = (
        not (seen[left] and seen[right])
        or abs(points[left, 0] - points[right, 0]) < SQUARE_ON * metre
    )
    for shoulder, elbow, wrist, hip, knee, ankle in zip(*map(both, LIMBS), strict=True):
        start = points[shoulder] if seen[shoulder] else np.array([x, y])
        if side_on and not seen[elbow] and not seen[wrist]:
            points[elbow], confidence[elbow] = (
                start + 0.56 * spine + 0.1 * ((x, y) - start),
                GUESSED,
            )
        if side_on and not seen[wrist]:
            beside_hip = points[hip] if seen[hip] else (x, y) + spine
            points[wrist], confidence[wrist] = (
                0.5 * (points[elbow] + 0.5 * spine + beside_hip),
                GUESSED,
            )
        if seen[hip] and seen[knee] and not seen[ankle]:
            thigh = points[knee] - points[hip]
            if thigh[1] > abs(thigh[0]):
                points[knee] = points[hip] + thigh * max(THIGH * metre / np.hypot(*thigh), 1)
    return Joints(points, joints.world, confidence)


def _solve(body: Body, shape: np.ndarray, joints: Joints, flat: bool) -> tuple[float, Fit]:
    problem = Problem(body, joints, shape, flat)
    state = problem.first_guess()
    for _ in range(STEPS):
        state = problem.step(state)
    return problem.cost(state), problem.fit(state)


def _contradictions(fit: Fit, seen: np.ndarray) -> float:
    """A detector misses what is turned away: that says which side is the far one."""
    count = float(seen[Joint.LEFT_EYE] and seen[Joint.RIGHT_EYE] and abs(fit.yaw("EAR")) > 100)
    count += (
        not seen[: Joint.RIGHT_EYE + 1].any() and seen[Joint.LEFT_EAR] and abs(fit.yaw("EAR")) < 90
    )
    for name in SIDED:
        left, right = seen[Joint[f"LEFT_{name}"]], seen[Joint[f"RIGHT_{name}"]]
        left_is_far = np.sin(np.radians(fit.yaw("EAR" if name == "EAR" else "SHOULDER")))
        count += max((int(left) - int(right)) * left_is_far, 0)
    return count
