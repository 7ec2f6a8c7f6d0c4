"""Bake Anny into the compact body that ships: `python -m training.bake_body`.

Anny's 104 bones are merged into SMPL's 24, its mesh is its own 10% decimation, and its phenotypes
become a few linear shapes at one height, since a photo cannot tell size from distance.
"""

import re
from pathlib import Path

import anny
import numpy as np
import torch

from wearwhere.hooks.labels import Part
from wearwhere.hooks.people import Joint
from wearwhere.plugins.body.anny_body import BAKED, FORMAT

HEIGHT = 1.7
SHAPES = 14
BODIES = 1500
TO_OUR_AXES = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
# For each part: the bone whose head is its joint, and the bones whose flesh it takes.
BONES = {
    "PELVIS": ("root", r"root|pelvis.*|spine05"),
    "LOWER_SPINE": ("spine04", r"spine0[43]"),
    "MIDDLE_SPINE": ("spine02", r"spine02"),
    "CHEST": ("spine01", r"spine01"),
    "NECK": ("neck01", r"neck0\d"),
    "HEAD": ("head", r"head|eye.*"),
}
SIDED_BONES = {
    "THIGH": ("upperleg01", r"upperleg0\d"),
    "SHIN": ("lowerleg01", r"lowerleg0\d"),
    "FOOT": ("foot", r"foot"),
    "TOES": ("toe3-1", r"toe.*"),
    "COLLAR": ("clavicle", r"clavicle|shoulder01"),
    "UPPER_ARM": ("upperarm01", r"upperarm0\d"),
    "FOREARM": ("lowerarm01", r"lowerarm0\d"),
    "HAND": ("wrist", r"wrist|metacarpal\d|finger1.*"),
    "FINGERS": ("finger3-1", r"finger[2-5].*"),
}
# How much people differ beyond the phenotypes, on Anny's scale of -1 to 1.
LOCAL_SPREADS = {
    "measure-upperarm-length-incr": 0.35,
    "measure-lowerarm-length-incr": 0.35,
    "measure-upperleg-height-incr": 0.35,
    "measure-lowerleg-height-incr": 0.35,
    "measure-napetowaist-dist-incr": 0.35,
    "measure-neck-height-incr": 0.4,
    "measure-upperarm-circ-incr": 0.5,
    "measure-thigh-circ-incr": 0.4,
    "measure-calf-circ-incr": 0.5,
    "measure-shoulder-dist-incr": 0.4,
    "measure-waist-circ-incr": 0.4,
    "measure-hips-circ-incr": 0.4,
    "torso-scale-depth-incr": 0.3,
    "head-scale-vert-incr": 0.3,
    "head-scale-horiz-incr": 0.3,
}


def bake(output: Path) -> None:
    full = anny.Anny(local_changes="default")
    small = anny.Anny(local_changes="default", topology="notoes_collapse10pc")
    bones = dict(BONES)
    for side in ("LEFT", "RIGHT"):
        for name, (head, flesh) in SIDED_BONES.items():
            bones[f"{side}_{name}"] = (f"{head}.{side[0]}", rf"({flesh})\.{side[0]}")
    heads = [small.bone_labels.index(bones[part.name][0]) for part in Part]
    owner = np.array(
        [
            next(part.joint for part in Part if re.fullmatch(bones[part.name][1], bone))
            for bone in small.bone_labels
        ]
    )
    count = len(small.template_vertices)
    skinning = np.zeros((count, len(Part)))
    at = (np.arange(count)[:, None], owner[small.vertex_bone_indices.numpy()])
    np.add.at(skinning, at, small.vertex_bone_weights.numpy())

    bodies = _population(small, heads)
    mean = bodies.mean(axis=0)
    _, spreads, axes = np.linalg.svd((bodies - mean).reshape(BODIES, -1), full_matrices=False)
    shapes = (axes[:SHAPES] * spreads[:SHAPES, None] / BODIES**0.5).reshape(SHAPES, -1, 3)
    np.savez_compressed(
        output,
        format=FORMAT,
        rest=mean[:count].astype(np.float32),
        triangles=small.faces.numpy().astype(np.int32),
        joints=mean[count:].astype(np.float32),
        skinning=skinning.astype(np.float32),
        shapes=shapes[:, :count].astype(np.float32),
        joint_shapes=shapes[:, count:].astype(np.float32),
        keypoints=_keypoint_weights(full, small).astype(np.float32),
    )


def _population(model: anny.Anny, heads: list[int]) -> np.ndarray:
    """(BODIES, V + 24, 3) vertices and joints of random people, mostly adults."""
    random = np.random.default_rng(0)
    child = random.random(BODIES) < 0.12
    phenotypes = {
        "gender": random.beta(0.4, 0.4, BODIES),
        "age": np.where(child, random.uniform(0.12, 0.5, BODIES), random.uniform(0.55, 1, BODIES)),
        "muscle": random.beta(2, 2, BODIES),
        "weight": random.beta(2, 1.4, BODIES),
        "height": random.beta(4, 6, BODIES),
        "proportions": random.beta(2, 2, BODIES),
    }
    local = {name: random.normal(0, s, BODIES).clip(-1, 1) for name, s in LOCAL_SPREADS.items()}
    made = model(
        phenotype_kwargs={name: torch.tensor(values) for name, values in phenotypes.items()},
        local_changes_kwargs={name: torch.tensor(values) for name, values in local.items()},
    )
    joints = made["rest_bone_heads"][:, heads].numpy()
    bodies = np.concatenate([made["rest_vertices"].numpy(), joints], axis=1) - joints[:, :1]
    return (bodies * HEIGHT / np.ptp(bodies[..., 2], axis=1)[:, None, None]) @ TO_OUR_AXES


def _keypoint_weights(full: anny.Anny, small: anny.Anny) -> np.ndarray:
    """Anny's COCO keypoints as affine blends of the small mesh's nearest vertices."""
    regressor = anny.KeypointsRegressor.coco(full)
    rest = full()
    places = (regressor.regression_weights @ rest["rest_vertices"][0]).numpy()
    named = dict(zip(regressor.labels, places, strict=True))
    for side in ("left", "right"):
        named[f"{side}_toe"] = (named[f"{side}_big_toe"] + named[f"{side}_small_toe"]) / 2
        knuckle = full.bone_labels.index(f"finger3-1.{side[0].upper()}")
        named[f"{side}_knuckles"] = rest["rest_bone_heads"][0, knuckle].numpy()
    vertices = small()["rest_vertices"][0].numpy()
    weights = np.zeros((len(Joint), len(vertices)))
    for joint in Joint:
        offsets = vertices - named[joint.name.lower()]
        near = np.argsort(np.linalg.norm(offsets, axis=1))[:20]
        system = np.vstack([offsets[near].T, np.ones(len(near))])
        weights[joint, near] = np.linalg.lstsq(system, [0, 0, 0, 1])[0]
    return weights


if __name__ == "__main__":
    bake(BAKED)
