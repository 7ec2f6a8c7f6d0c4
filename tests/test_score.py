"""`score`, with each published measure checked against another implementation."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.helpers import pixels
from wearwhere.plugins.metrics.recognition import inception_score


@pytest.fixture(scope="module")
def pair(astronaut):
    sharp = pixels(astronaut)[:256, 100:356]
    return sharp, cv2.GaussianBlur(np.roll(sharp, 2, axis=1), (0, 0), 1.5)


def batch_of(image):
    return pytest.importorskip("torch").tensor(image).permute(2, 0, 1)[None].float()


def test_folders_are_matched_by_name(command, pair, tmp_path):
    half = np.vstack([pair[0][:128], ~pair[0][128:]])
    for name, image in {
        "a/1.png": pair[0],
        "a/2.png": pair[0],
        "b/1.tif": pair[0],
        "b/2.PNG": half,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / name)
    scored = json.loads(
        command("score", tmp_path / "a", tmp_path / "b", "--metrics", "untouched", "--json")[1]
    )
    assert (scored["untouched"], [each["untouched"] for each in scored["pairs"]]) == (
        0.75,
        [1, 0.5],
    )
    (tmp_path / "b/1.tif").unlink()
    assert (
        "1.png: there is no picture of that name"
        in command("score", tmp_path / "a", tmp_path / "b")[2]
    )


def test_bad_input(command, photos):
    assert "it is 512x600, but" in command("score", *photos, "--metrics", "untouched")[2]
    assert "unknown metric 'fid'" in command("score", *photos, "--metrics", "fid")[2]


def test_body_overlap_falls_as_the_body_moves(host, hopper):
    same, moved, gone = (
        host.score([(hopper, other)], ["dpbs", "dpis"])
        for other in (hopper, np.roll(pixels(hopper), 60, axis=1), np.zeros((600, 512), "u1"))
    )
    assert (same, gone) == ({"dpbs": 1, "dpis": 1}, {"dpbs": 0, "dpis": 0})
    assert 0.1 < moved["dpis"] < moved["dpbs"] < 0.9


def test_ssim_agrees_with_torchmetrics(host, pair):
    pytest.importorskip("skimage")
    theirs = pytest.importorskip(
        "torchmetrics.functional.image"
    ).structural_similarity_index_measure
    expected = theirs(*map(batch_of, pair), data_range=255.0, return_full_image=True)[1][
        ..., 5:-5, 5:-5
    ].mean()
    assert host.score([pair], ["ssim"])["ssim"] == pytest.approx(float(expected), abs=1e-3)


def test_lpips_agrees_with_torchmetrics(host, pair):
    pytest.importorskip("torchvision")
    from safetensors.torch import load_file

    from wearwhere.plugins.metrics.lpips_network import linear_weights

    theirs = (
        pytest.importorskip("torchmetrics.functional.image.lpips")
        ._LPIPS(net="vgg", pretrained=False, pnet_rand=True)
        .eval()
    )
    theirs.load_state_dict(linear_weights(), strict=False)
    weights = load_file(host.models.path("vgg16"))
    theirs.net.load_state_dict(
        {name: weights[f"features.{name.partition('.')[2]}"] for name in theirs.net.state_dict()}
    )
    expected = theirs(*(batch_of(image) / 255 for image in pair), normalize=True)
    assert host.score([pair], ["lpips"])["lpips"] == pytest.approx(expected.item(), abs=1e-3)


def test_the_inception_score_agrees_with_torchmetrics():
    torch = pytest.importorskip("torch")
    logits = 3 * torch.randn(20, 1000, generator=torch.Generator().manual_seed(0))
    theirs = pytest.importorskip("torchmetrics.image.inception").InceptionScore(
        torch.nn.Identity(), splits=1
    )
    theirs.update(logits)
    assert inception_score(list(logits.softmax(1).numpy())) == pytest.approx(
        float(theirs.compute()[0]), rel=1e-4
    )


def test_the_judges_tell_pictures_apart(host, astronaut):
    pytest.importorskip("timm")
    flat = np.full((512, 512, 3), 128, np.uint8)
    person, nobody = (
        host.score([(image, image)], ["detection"])["detection"] for image in (astronaut, flat)
    )
    assert person > 0.9 > nobody
    assert host.score([(astronaut, astronaut), (flat, flat)], ["inception"])["inception"] > 1.5
