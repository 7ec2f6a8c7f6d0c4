"""The `fit` hook by autograd: linear blend skinning, and L-BFGS on the loss in `loss.py`."""

import numpy as np
import torch
from kornia.geometry.conversions import quaternion_to_rotation_matrix
from torch import Tensor

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Photo, Window, distance_to, grow_box
from wearwhere.hooks.bodies import PARENTS, Body, Camera, Fit
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.people import Joint, Joints
from wearwhere_torch_fitter.loss import Evidence, loss

DISTANCE = 5.0  # metres


@hookimpl
def fit(context: Context, photo: Photo, body: Body, joints: Joints, labels: Labels) -> Fit:
    metre, centre = (
        joints.pixels_per_metre,
        joints.points[[Joint.LEFT_HIP, Joint.RIGHT_HIP]].mean(axis=0),
    )
    grid = Window.over(grow_box(labels.window.box, 0.3 * metre), 200)
    outside = distance_to((labels.on(grid) > 0) | ~photo.inside(grid)) / (metre * grid.scale)
    corners = np.array([grid.box[:2], np.add(grid.box[:2], grid.box[2:])]) - 0.5
    known = (
        (joints.points - centre) / metre,
        joints.world,
        joints.confidence,
        outside,
        (corners - centre) / metre,
    )
    seen = Evidence(*map(_tensor, known))

    pose, shape, camera = (
        torch.zeros(len(PARENTS), 3),
        torch.zeros(len(body.shapes)),
        torch.zeros(3),
    )
    x, _, z = joints.world[Joint.LEFT_SHOULDER] - joints.world[Joint.RIGHT_SHOULDER]
    pose[0, 1] = float(2 * np.tan(np.clip(-np.arctan2(z, x), -2.8, 2.8) / 2))
    unknowns = [each.requires_grad_() for each in (pose, shape, camera)]
    optimiser = torch.optim.LBFGS(
        unknowns, max_iter=context.settings["steps"], line_search_fn="strong_wolfe"
    )

    def placed() -> tuple[Tensor, Tensor, Tensor]:
        vertices, skeleton = _skinned(body, pose, shape)
        shift = torch.cat([camera[:2], torch.tensor([DISTANCE])])
        return vertices + shift, skeleton + shift, _tensor(body.keypoints) @ vertices + shift

    def total() -> Tensor:
        optimiser.zero_grad()
        vertices, _, keypoints = placed()
        flat = [DISTANCE * camera[2].exp() * p[:, :2] / p[:, 2:] for p in (vertices, keypoints)]
        value = sum(loss(seen, *flat, keypoints[:, 2], pose, shape).values())
        value.backward()
        return value

    optimiser.step(total)
    space = [each.detach().numpy().astype(float) for each in (*placed(), shape)]
    return Fit(
        body.surface,
        *space,
        Camera(DISTANCE * metre * camera[2].exp().item(), tuple(centre.tolist())),
    )


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def _skinned(body: Body, pose: Tensor, shape: Tensor) -> tuple[Tensor, Tensor]:
    """Vertices (V, 3) and joints (24, 3), from the pelvis. Small rows of `pose` are radians."""
    rest = _tensor(body.surface.rest) + torch.tensordot(shape, _tensor(body.shapes), 1)
    joints = _tensor(body.joints) + torch.tensordot(shape, _tensor(body.joint_shapes), 1)
    local = quaternion_to_rotation_matrix(torch.cat([torch.ones(len(pose), 1), pose / 2], dim=1))
    turns, origins = [local[0]], [torch.zeros(3)]
    for joint, parent in enumerate(PARENTS[1:], 1):
        origins.append(origins[parent] + turns[parent] @ (joints[joint] - joints[parent]))
        turns.append(turns[parent] @ local[joint])
    turn, origin, weights = torch.stack(turns), torch.stack(origins), _tensor(body.surface.skinning)
    offsets = origin - torch.einsum("jab,jb->ja", turn, joints)
    return torch.einsum(
        "vab,vb->va", torch.tensordot(weights, turn, 1), rest
    ) + weights @ offsets, origin
