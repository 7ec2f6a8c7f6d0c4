"""Posing a body, and the derivatives of that.

A state is one vector: 24 rotation vectors, the shape's coefficients, then the camera's shift (x, y)
in metres and the log of its zoom. With all rotations 0, any body stands with its limbs hanging
straight, and at every joint x bends, y twists and z swings sideways. One prior so suits all bodies.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numba import njit

from wearwhere.hooks.bodies import PARENTS, Body
from wearwhere.hooks.labels import Part

ROTATIONS = 3 * len(PARENTS)
CAMERA = 3
BONES_A_POINT = 4


class Rig:
    """A body ready to pose. Its points are the mesh's vertices, then the keypoints."""

    def __init__(self, body: Body) -> None:
        def with_keypoints(values: np.ndarray) -> np.ndarray:
            return np.concatenate([values, body.keypoints @ values], axis=-2).astype(float)

        self.vertex_count = len(body.surface.rest)
        self.size = ROTATIONS + len(body.shapes) + CAMERA
        self.rest = with_keypoints(body.surface.rest)
        self.shapes = np.ascontiguousarray(with_keypoints(body.shapes).transpose(1, 2, 0))
        self.joints = body.joints.astype(float)
        self.joint_shapes = np.ascontiguousarray(body.joint_shapes.transpose(1, 2, 0), float)
        skinning = with_keypoints(body.surface.skinning).clip(0, None)
        self.bones = np.ascontiguousarray(np.argsort(-skinning, axis=1)[:, :BONES_A_POINT])
        weights = np.take_along_axis(skinning, self.bones, axis=1)
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        self.hanging = _hanging_rotations(self.joints)

    @staticmethod
    @lru_cache(maxsize=2)
    def of(body: Body) -> Rig:
        return Rig(body)

    def pose(self, state: np.ndarray) -> Posed:
        shape = state[ROTATIONS:-CAMERA]
        joints = self.joints + self.joint_shapes @ shape
        rotations = state[:ROTATIONS].reshape(-1, 3)
        turns, axes, origins = _chain(rotations, joints, self.hanging, PARENTS)
        rest = self.rest + (self.shapes.reshape(-1, len(shape)) @ shape).reshape(-1, 3)
        carried = _carry(rest, joints, turns, origins, self.bones, self.weights)
        return Posed(self, np.einsum("nkc->nc", carried), origins, turns, axes, carried)


@dataclass(frozen=True, eq=False)
class Posed:
    """`points` (N, 3) and `joints` (24, 3), in metres from the pelvis."""

    rig: Rig
    points: np.ndarray
    joints: np.ndarray
    _turns: np.ndarray
    _axes: np.ndarray
    _carried: np.ndarray

    def derivatives(self, points: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """How each of `points` (M,) moves along its direction (M, 3) with the state: (M, size)."""
        rig = self.rig
        rows = np.zeros((len(points), rig.size))
        bones, weights = rig.bones[points], rig.weights[points]
        _by_rotation(
            rows,
            directions,
            self._carried[points],
            bones,
            weights,
            self.joints,
            self._axes,
            PARENTS,
        )
        _by_shape(rows, directions, points, rig.shapes, bones, weights, self._turns, self._drifts)
        return rows

    @cached_property
    def _drifts(self) -> np.ndarray:
        """(24, 3, S): how shape moves each bone's frame."""
        return _drifts(self._turns, self.rig.joint_shapes, PARENTS)


def _hanging_rotations(joints: np.ndarray) -> np.ndarray:
    """(24, 3, 3): what turns each bone from the body's own rest pose to hang straight."""
    rotations = np.tile(np.eye(3), (len(PARENTS), 1, 1))
    for side, outward in (("LEFT", 1), ("RIGHT", -1)):
        limbs = (("UPPER_ARM", "FOREARM", "HAND"), 0.12), (("THIGH", "SHIN", "FOOT"), 0.0)
        for names, spread in limbs:
            chain = [Part[f"{side}_{name}"].joint for name in names]
            down = np.array([outward * spread, 1, 0]) / np.hypot(spread, 1)
            turn = np.eye(3)
            for start, end in zip(chain, chain[1:], strict=False):
                bone = turn @ (joints[end] - joints[start])
                axis = np.cross(bone, down)
                sine = np.linalg.norm(axis) + 1e-12
                turn = cv2.Rodrigues(axis / sine * np.arctan2(sine, bone @ down))[0] @ turn
                rotations[start] = turn
        hand = [Part[f"{side}_HAND"].joint, Part[f"{side}_FINGERS"].joint]
        rotations[hand] = rotations[Part[f"{side}_FOREARM"].joint]
    return rotations


@njit(cache=True, nogil=True)
def _times(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # numba's own `@` needs SciPy.
    product = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            for j in range(b.shape[1]):
                product[i, j] += a[i, k] * b[k, j]
    return product


@njit(cache=True, nogil=True)
def _chain(
    rotations: np.ndarray, joints: np.ndarray, hanging: np.ndarray, parents: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each bone's rotation, the axes (as columns) that its three parameters turn, and its joint."""
    count = len(parents)
    frames, turns, axes = np.zeros((count, 3, 3)), np.zeros((count, 3, 3)), np.zeros((count, 3, 3))
    origins = np.zeros((count, 3))
    for joint in range(count):
        x, y, z = rotations[joint]
        angle = max(np.sqrt(x * x + y * y + z * z), 1e-4)
        cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
        twice = _times(cross, cross)
        sine, versine = np.sin(angle) / angle, (1 - np.cos(angle)) / angle**2
        parent = parents[joint]
        frame = np.eye(3) if parent < 0 else frames[parent]
        placed = _times(frame, np.eye(3) + sine * cross + versine * twice)
        turned = _times(placed, hanging[joint])
        about = _times(frame, np.eye(3) + versine * cross + (1 - sine) / angle**2 * twice)
        for i in range(3):
            for j in range(3):
                frames[joint, i, j], turns[joint, i, j] = placed[i, j], turned[i, j]
                axes[joint, i, j] = about[i, j]
                if parent >= 0:
                    bone = joints[joint, j] - joints[parent, j]
                    origins[joint, i] += turns[parent, i, j] * bone + origins[parent, i] / 3
    return turns, axes, origins


@njit(cache=True, nogil=True)
def _drifts(turns: np.ndarray, joint_shapes: np.ndarray, parents: np.ndarray) -> np.ndarray:
    origins, drifts = np.zeros_like(joint_shapes), np.zeros_like(joint_shapes)
    for joint, parent in enumerate(parents):
        for i in range(3):
            for shape in range(joint_shapes.shape[2]):
                moved = 0.0 if parent < 0 else origins[parent, i, shape]
                own = 0.0
                for j in range(3):
                    own += turns[joint, i, j] * joint_shapes[joint, j, shape]
                    if parent >= 0:
                        bone = joint_shapes[joint, j, shape] - joint_shapes[parent, j, shape]
                        moved += turns[parent, i, j] * bone
                origins[joint, i, shape] = moved
                drifts[joint, i, shape] = moved - own
    return drifts


@njit(cache=True, nogil=True)
def _carry(
    rest: np.ndarray,
    joints: np.ndarray,
    turns: np.ndarray,
    origins: np.ndarray,
    bones: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """(N, BONES_A_POINT, 3): where each of its bones puts a point, times that bone's weight."""
    carried = np.zeros((len(rest), bones.shape[1], 3))
    for point in range(len(rest)):
        for k, bone in enumerate(bones[point]):
            for i in range(3):
                place = origins[bone, i]
                for j in range(3):
                    place += turns[bone, i, j] * (rest[point, j] - joints[bone, j])
                carried[point, k, i] = weights[point, k] * place
    return carried


@njit(cache=True, nogil=True)
def _by_rotation(
    rows: np.ndarray,
    directions: np.ndarray,
    carried: np.ndarray,
    bones: np.ndarray,
    weights: np.ndarray,
    origins: np.ndarray,
    axes: np.ndarray,
    parents: np.ndarray,
) -> None:
    for row, (dx, dy, dz) in enumerate(directions):
        for k, joint in enumerate(bones[row]):
            weight = weights[row, k]
            while joint >= 0 and weight > 0:
                x = carried[row, k, 0] - weight * origins[joint, 0]
                y = carried[row, k, 1] - weight * origins[joint, 1]
                z = carried[row, k, 2] - weight * origins[joint, 2]
                for a in range(3):
                    rows[row, 3 * joint + a] += (
                        axes[joint, 0, a] * (y * dz - z * dy)
                        + axes[joint, 1, a] * (z * dx - x * dz)
                        + axes[joint, 2, a] * (x * dy - y * dx)
                    )
                joint = parents[joint]


@njit(cache=True, nogil=True)
def _by_shape(
    rows: np.ndarray,
    directions: np.ndarray,
    points: np.ndarray,
    shapes: np.ndarray,
    bones: np.ndarray,
    weights: np.ndarray,
    turns: np.ndarray,
    drifts: np.ndarray,
) -> None:
    for row, point in enumerate(points):
        for k, bone in enumerate(bones[row]):
            for i in range(3):
                at_rest = 0.0
                for j in range(3):
                    at_rest += directions[row, j] * turns[bone, j, i]
                for shape in range(shapes.shape[2]):
                    moved = at_rest * shapes[point, i, shape]
                    moved += directions[row, i] * drifts[bone, i, shape]
                    rows[row, ROTATIONS + shape] += weights[row, k] * moved
