"""The `fit` hook: Gauss-Newton on pose, shape and camera, from joints and segmentation."""

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Photo
from wearwhere.hooks.bodies import Body, Camera, Fit
from wearwhere.hooks.labels import Labels, Part, Parts
from wearwhere.hooks.people import Joint, Joints
from wearwhere.plugins.body.aiming import aimed
from wearwhere.plugins.body.cross_check import both, cross_checked
from wearwhere.plugins.body.outline import Outline, Pulls, robust
from wearwhere.plugins.body.prior import Prior
from wearwhere.plugins.body.rasteriser import vertex_normals
from wearwhere.plugins.body.skinning import CAMERA, ROTATIONS, Posed, Rig

DISTANCE = 5.0  # metres. One person says little about perspective, so this is a typical portrait's.
JOINT_STEPS, OUTLINE_STEPS = 7, 14
DAMPING = 25.0
LONGEST_STEP = 0.6
JOINT_REACH = 0.12  # metres
# Metres by which detected joints usually miss.
JOINT_SPREADS = {"NOSE": 0.012, "EYE": 0.012, "EAR": 0.02, "HIP": 0.03, "KNUCKLES": 0.025}
JOINT_SPREAD = 0.018
# Pairs of joints whose difference in depth the 3D joints give, and its spread in metres.
ACROSS = {"SHOULDER": 0.04, "HIP": 0.04, "EAR": 0.03}
ALONG = {
    ("SHOULDER", "ELBOW"): 0.07,
    ("ELBOW", "WRIST"): 0.07,
    ("HIP", "KNEE"): 0.1,
    ("KNEE", "ANKLE"): 0.15,
    ("HEEL", "TOE"): 0.06,
}
UPRIGHT_SPREAD = 0.07  # of the shoulders' depth from the hips', which BlazePose exaggerates
# The joint whose confidence says whether a part is in the picture.
WITNESS = {"THIGH": "KNEE", "SHIN": "ANKLE", "FOOT": "ANKLE", "TOES": "ANKLE", "FOREARM": "WRIST"}
WITNESS |= {"HAND": "WRIST", "FINGERS": "WRIST"}

Rows = tuple[np.ndarray, np.ndarray]  # a weighted Jacobian (M, size) and its residuals (M,)


@hookimpl
def fit(photo: Photo, body: Body, joints: Joints, labels: Labels, parts: Parts) -> Fit:
    problem = Problem(body, cross_checked(joints, labels, parts, photo.box))
    state = problem.first_guess()
    for _ in range(JOINT_STEPS):
        state = problem.step(state)
    outline = Outline(labels, parts, photo.box, problem.fit(state))
    for _ in range(OUTLINE_STEPS):
        state = problem.step(state, outline)
    return problem.fit(state)


def _shift(state: np.ndarray) -> np.ndarray:
    return np.array([state[-3], state[-2], DISTANCE])


class Problem:
    """A given `shape` is kept. With `flat` joints, `world` only says which way to start."""

    def __init__(
        self, body: Body, joints: Joints, shape: np.ndarray | None = None, flat: bool = False
    ) -> None:
        self.rig = Rig.of(body)
        self._prior = Prior(self.rig.size, shape)
        self._surface = body.surface
        self._triangles = body.surface.triangles.astype(np.int32)
        self._joints, self._flat = joints, flat
        self._scale = max(joints.pixels_per_metre, 1.0)
        self._trust = joints.confidence.astype(float) ** 2
        self._centre = np.average(joints.points, axis=0, weights=self._trust + 1e-3)
        self._keypoints = self.rig.vertex_count + np.arange(len(Joint))
        self._spreads = np.array(
            [JOINT_SPREADS.get(joint.name.split("_")[-1], JOINT_SPREAD) for joint in Joint]
        )
        seen = np.ones(len(Part) + 1)
        for part in Part:
            side, _, name = part.name.partition("_")
            if name in WITNESS:
                seen[part] = min(2 * joints.confidence[Joint[f"{side}_{WITNESS[name]}"]], 1)
        self._seen = seen[body.surface.parts]
        self._pairs, self._depths, self._depth_weights = self._depth_evidence()
        if flat:
            self._depth_weights[: len(ACROSS)] *= 0.1
            self._depth_weights[len(ACROSS) : -2] *= 0.25

    def fit(self, state: np.ndarray) -> Fit:
        posed, count = self.rig.pose(state), self.rig.vertex_count
        points = posed.points + _shift(state)
        return Fit(
            surface=self._surface,
            vertices=points[:count],
            joints=posed.joints + _shift(state),
            keypoints=points[count:],
            shape=state[ROTATIONS:-CAMERA],
            camera=self.camera(state),
        )

    def cost(self, state: np.ndarray) -> float:
        """How badly a state misses the joints, and how unlikely it is."""
        points = self.camera(state).project(self.rig.pose(state).points + _shift(state))
        pulls = self._joint_pulls(points, self.camera(state), np.inf)
        unusual = self._prior.at(state)[1] @ (state - self._prior.usual)
        return float(np.square(pulls.misses * pulls.weights).sum() + unusual)

    def camera(self, state: np.ndarray) -> Camera:
        x, y = self._centre.tolist()
        return Camera(DISTANCE * self._scale * float(np.exp(state[-1])), (x, y))

    def first_guess(self) -> np.ndarray:
        """The usual pose, turned as the trunk is and laid over it, with the limbs aimed."""
        state = self._prior.usual.copy()
        trunk = both("SHOULDER") + both("HIP")
        model = self.rig.pose(state).points[self._keypoints[trunk]]
        world = self._joints.world[trunk]
        left, _, right = np.linalg.svd((world - world.mean(0)).T @ (model - model.mean(0)))
        turn = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        state[:3] = cv2.Rodrigues(turn)[0][:, 0]
        seen_at = (self._joints.points[trunk].mean(axis=0) - self._centre) / self._scale
        state[-3:-1] = seen_at - (turn @ model.mean(axis=0))[:2]
        if not self._flat:  # with no depths, a limb's twist would be a guess
            state[:ROTATIONS] = aimed(state[:ROTATIONS].reshape(-1, 3), self._joints).ravel()
        return self._prior.limited(state)

    def step(self, state: np.ndarray, outline: Outline | None = None) -> np.ndarray:
        posed = self.rig.pose(state)
        camera = self.camera(state)
        points = camera.project(posed.points + _shift(state))
        # Far joints must pull at first. Once the outline helps, a far one is a detector's mistake.
        pulls = [self._joint_pulls(points, camera, JOINT_REACH if outline else np.inf)]
        if outline:
            count = self.rig.vertex_count
            normals = vertex_normals(posed.points[:count], self._triangles)
            pulls.append(outline.pulls(points[:count], normals, self._surface.parts, self._seen))
        terms = [_image_rows(posed, state, pull) for pull in pulls] + [self._depth_rows(posed)]
        jacobian, residuals = (np.concatenate(column) for column in zip(*terms, strict=True))
        stiffness, slope = self._prior.at(state)
        hessian = jacobian.T @ jacobian + np.diag(stiffness + (DAMPING if outline else 2.0))
        step = np.linalg.solve(hessian, -(residuals @ jacobian + slope))
        return state + step.clip(-LONGEST_STEP, LONGEST_STEP)

    def _joint_pulls(self, points: np.ndarray, camera: Camera, reach: float) -> Pulls:
        misses = (points[self._keypoints] - self._joints.points) * DISTANCE / camera.focal
        weights = (self._trust + 1e-3) / self._spreads * robust(np.hypot(*misses.T), 1, reach)
        directions = np.tile(np.eye(2), (len(Joint), 1))
        return Pulls(self._keypoints.repeat(2), directions, misses.ravel(), weights.repeat(2))

    def _depth_evidence(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pairs of joints (M, 2), their differences in depth, and weights."""
        spreads = {tuple(both(name)): spread for name, spread in ACROSS.items()}
        for (start, end), spread in ALONG.items():
            spreads |= dict.fromkeys(zip(both(start), both(end), strict=True), spread)
        trunk = list(zip(both("SHOULDER"), both("HIP"), strict=True))
        pairs = np.array([*spreads, *trunk])
        rest, world = self.rig.rest[self._keypoints], self._joints.world
        lengths = np.linalg.norm(rest[pairs[:, 0]] - rest[pairs[:, 1]], axis=1)
        bones = world[pairs[:, 0]] - world[pairs[:, 1]]
        depths = lengths * bones[:, 2] / (np.linalg.norm(bones, axis=1) + 1e-6)
        weights = self._trust[pairs].min(axis=1) / [*spreads.values(), 1, 1]
        weights[: len(ACROSS)] = 1 / np.array(list(ACROSS.values()))  # sound even when guessed
        depths[-2:] *= 0.3
        weights[-2:] = 1 / UPRIGHT_SPREAD
        return self._keypoints[pairs], depths, weights

    def _depth_rows(self, posed: Posed) -> Rows:
        away = np.tile([0.0, 0.0, 1.0], (self._pairs.size, 1))
        rows = posed.derivatives(self._pairs.ravel(), away)
        misses = -np.diff(posed.points[self._pairs, 2])[:, 0] - self._depths
        return (rows[::2] - rows[1::2]) * self._depth_weights[:, None], misses * self._depth_weights


def _image_rows(posed: Posed, state: np.ndarray, pulls: Pulls) -> Rows:
    """Rows for misses in the image, which are measured in metres at the pelvis's depth."""
    space = posed.points[pulls.vertices] + _shift(state)
    across = pulls.directions * (pulls.weights * DISTANCE / space[:, 2])[:, None]
    outward = (across * space[:, :2]).sum(axis=1)
    rows = posed.derivatives(pulls.vertices, np.column_stack([across, -outward / space[:, 2]]))
    rows[:, -3:-1] = across
    rows[:, -1] = outward
    return rows, pulls.misses * pulls.weights
