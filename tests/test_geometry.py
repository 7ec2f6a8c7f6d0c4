"""Seeded properties of windows, layers, skinning, the rasteriser and the fitter."""

import numpy as np
import pytest

from wearwhere.core import Edit
from wearwhere.core.imaging import Layer, Photo, Window, pixel_grid
from wearwhere.hooks.bodies import Camera, Fit
from wearwhere.hooks.labels import Label, Labels, Part, Parts
from wearwhere.hooks.people import Joint, Joints
from wearwhere.plugins.body.prior import Prior
from wearwhere.plugins.body.skinning import CAMERA, ROTATIONS, Rig

PHOTO = Photo(np.zeros((600, 400, 3), np.uint8))
seeds = pytest.mark.parametrize("seed", range(5))


@pytest.fixture(scope="module")
def body(host):
    return host.context().call("body_model")


def random_fit(body, random):
    rig = Rig(body)
    state = Prior(rig.size).usual.copy()
    for name in ("THIGH", "UPPER_ARM", "FOREARM"):
        for side in ("LEFT", "RIGHT"):
            state[3 * Part[f"{side}_{name}"].joint] -= random.uniform(0, 0.5)
    state[1] = random.uniform(-0.9, 0.9)
    state[ROTATIONS:-CAMERA] = random.normal(0, 0.6, len(body.shapes))
    posed = rig.pose(state)
    points, joints = posed.points + (0, 0, 5), posed.joints + (0, 0, 5)
    count, shape = rig.vertex_count, state[ROTATIONS:-CAMERA]
    return Fit(
        body.surface, points[:count], joints, points[count:], shape, Camera(1400, (200, 280))
    )


def detected(fit, random, confidence):
    points = fit.camera.project(fit.keypoints) + random.normal(0, 3, (len(Joint), 2))
    world = fit.keypoints - fit.joints[0] + random.normal(0, 0.02, (len(Joint), 3))
    return Joints(points, world, confidence)


@seeds
def test_a_view_shows_each_point_where_the_window_says(seed):
    random = np.random.default_rng(seed)
    ramps = np.dstack([pixel_grid((250, 250)), np.zeros((250, 250))]).astype(np.uint8)
    window = Window(
        (*random.uniform(10, 60, 2), *random.uniform(100, 170, 2)),
        *random.integers(20, 300, 2).tolist(),
    )
    expected = window.to_photo(pixel_grid(window.shape))
    assert np.abs(Photo(ramps).view(window)[..., :2] - expected).mean() < 0.9
    assert np.allclose(window.from_photo(expected), pixel_grid(window.shape), atol=1e-3)
    area = np.s_[3:11, 5:17]
    assert np.allclose(window.part(area).to_photo(pixel_grid((8, 12))), expected[area], atol=1e-3)


@seeds
def test_derivatives_match_finite_differences(body, seed):
    random, rig = np.random.default_rng(seed), Rig(body)
    state, step = random.normal(0, 0.5, rig.size), random.normal(0, 1e-6, rig.size)
    points, directions = random.integers(len(rig.rest), size=200), random.normal(size=(200, 3))
    moved = (rig.pose(state + step).points - rig.pose(state).points)[points]
    predicted = rig.pose(state).derivatives(points, directions) @ step
    assert np.allclose(predicted, (moved * directions).sum(axis=1), atol=1e-9)


@seeds
def test_a_raster_puts_each_pixel_on_the_nearest_surface(host, body, seed):
    fit = random_fit(body, np.random.default_rng(seed))
    raster = host.context().call("rasterise", fit=fit, window=PHOTO.window)
    on_mesh = raster.interpolate(fit.vertices)[raster.mask]
    assert np.allclose(fit.camera.project(on_mesh), pixel_grid((600, 400))[raster.mask], atol=0.01)
    assert np.allclose(raster.disparity[raster.mask], 1 / on_mesh[:, 2], atol=1e-5)
    assert raster.weights.min() > -1e-4
    a, b, c = fit.vertices[fit.surface.triangles[raster.triangle[raster.mask]]].swapaxes(0, 1)
    assert ((np.cross(b - a, c - a) * a).sum(axis=1) < 0).mean() > 0.995
    chest = fit.surface.parts == Part.MIDDLE_SPINE
    front = fit.surface.rest[:, 2] < fit.surface.rest[chest, 2].mean()
    assert raster.visible[chest & front].mean() > 0.5 > 0.25 > raster.visible[chest & ~front].mean()


@seeds
def test_the_fitter_recovers_a_drawn_body(host, body, seed):
    random, context = np.random.default_rng(seed), host.context()
    truth = random_fit(body, random)
    drawn = context.call("rasterise", fit=truth, window=PHOTO.window)
    fit = context.call(
        "fit",
        photo=PHOTO,
        body=body,
        joints=detected(truth, random, np.ones(len(Joint))),
        labels=Labels(drawn.mask * np.uint8(Label.SKIN), PHOTO.window),
        parts=Parts(drawn.parts, PHOTO.window),
    )
    mask = context.call("rasterise", fit=fit, window=PHOTO.window).mask
    assert (mask & drawn.mask).sum() / (mask | drawn.mask).sum() > 0.93
    assert np.hypot(*(fit.points - truth.points).T).mean() < 4


@seeds
def test_legs_below_the_frame_hang_whatever_the_detector_guessed(host, body, seed):
    random, context = np.random.default_rng(seed), host.context()
    truth, half = random_fit(body, random), Photo(PHOTO.stored[:270])
    legs = np.arange(Joint.LEFT_KNEE, Joint.RIGHT_TOE + 1)
    joints = detected(truth, random, np.where(np.isin(np.arange(len(Joint)), legs), 0.01, 1))
    joints.points[legs] = random.uniform(0, 400, (len(legs), 2))
    drawn = context.call("rasterise", fit=truth, window=half.window)
    labels = Labels(drawn.mask * np.uint8(Label.TOP), half.window)
    parts = Parts(drawn.parts, half.window)
    fit = context.call("fit", photo=half, body=body, joints=joints, labels=labels, parts=parts)
    for side in ("LEFT", "RIGHT"):
        leg = fit.joints[Part[f"{side}_FOOT"].joint] - fit.joints[Part[f"{side}_THIGH"].joint]
        assert leg[1] / np.linalg.norm(leg) > 0.9


@pytest.mark.parametrize("seed", range(6))
def test_layers_anywhere_flatten_with_one_rounding(seed):
    random, depth = np.random.default_rng(seed), (np.uint8, np.uint16)[seed % 2]
    opaque = np.iinfo(depth).max
    original = random.integers(0, opaque, (200, 90, 3)).astype(depth)
    exact, layers = original.astype(float), []
    for _ in range(5):
        x, y, width, height = random.integers(1, [40, 90, 50, 110])
        pixels = random.integers(0, 256, (height, width, 5)).astype(np.uint8)
        layers.append(Layer("", pixels[..., :4].copy(), (x, y), hidden=pixels[..., 4]))
        below = exact[y : y + height, x : x + width]
        alpha = pixels[..., 3:4] / 255 * (1 - pixels[..., 4:] / 255)
        below += alpha * (pixels[..., :3] / 255 * opaque - below)
    assert np.abs(Edit(Photo(original), layers).image - exact).max() < 0.52


@seeds
def test_a_map_is_carried_to_the_nearest_pixel_and_ties_go_one_way(seed):
    random = np.random.default_rng(seed)
    index = random.integers(1, 255, (512, 512), np.uint8)
    whole, left = Window.over((0, 0, 512, 512)), -int(random.integers(20))
    finer = Window((left, 0, 512, 512), 768, 768)
    at = np.floor(finer.to_photo(pixel_grid(finer.shape)) + 0.501).astype(int)
    expected = index[at[..., 1], at[..., 0].clip(0)] * (at[..., 0] >= 0)
    assert np.array_equal(whole.carry(index, finer), expected)
