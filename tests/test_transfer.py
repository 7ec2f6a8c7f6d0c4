import json
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.helpers import changed, pixels
from tests.mannequins import mannequin
from tests.outside.torn import HOLE
from wearwhere.core import Host, InputError
from wearwhere.core.imaging import Photo
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer.spill import despilled

SHOULDER = np.s_[470:590, 10:110]  # of the target, clear of the suit's collar ring


def orange(image):
    """The share of pixels in the colour of the astronaut's suit."""
    hue, saturation, value = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2HSV))
    return ((hue < 12) & (saturation > 130) & (value > 110)).mean()


def test_the_suit_replaces_the_uniform(dressed, hopper):
    assert orange(pixels(hopper)[SHOULDER]) < 0.05
    assert orange(dressed.image[SHOULDER]) > 0.7
    assert dressed.image.shape == (600, 512, 3)
    assert 0.7 < dressed.details["target_person"]["fit_iou"] < 1


def test_the_face_and_the_far_background_keep_their_values(host, dressed, hopper):
    (person,) = host.run("analyze", photo=hopper).details["people"]
    face = cv2.fillConvexPoly(np.zeros((600, 512), "u1"), np.int32(np.rint(person["face"])), 1)
    edited = changed(pixels(hopper), dressed.image)
    assert face.sum() > 15_000
    assert not edited[face > 0].any()
    assert not edited[:200].any()


def test_paths_arrays_and_images_give_the_same_pixels_without_the_cache(dressed, astronaut, hopper):
    result = Host(cache=False).run("transfer", source=pixels(astronaut), target=Image.open(hopper))
    assert np.array_equal(result.image, dressed.image)


def test_the_command_gives_the_same_pixels_and_its_steps(command, dressed, photos, tmp_path):
    output = tmp_path / "ü 人" / "out.png"
    status, out, _ = command("transfer", *photos, "-o", output, "--json", "--steps", tmp_path / "s")
    assert status == 0
    assert np.array_equal(pixels(output), dressed.image)
    assert json.loads(out) == {"output": str(output), **dressed.summary()}
    steps = {path.stem[3:] for path in (tmp_path / "s").iterdir()}
    assert {"source-fit", "target-labels", "barycentric", "warp", "layout", "result"} <= steps


def test_the_demo_runs_without_pytorch(tmp_path, dressed):
    line = [sys.executable, "-X", "importtime", "-m", "wearwhere", "demo", "-o", tmp_path / "d.png"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert not {row.split("|")[-1].strip() for row in done.stderr.splitlines()} & {"torch", "onnx"}
    assert np.array_equal(pixels(tmp_path / "d.png"), dressed.image)


def test_the_plain_barycentric_transfer_also_dresses_her(host, dressed, astronaut, hopper):
    result = host.run("transfer", source=astronaut, target=hopper, use={"warp_garments": "mesh"})
    assert orange(result.image[SHOULDER]) > 0.5
    assert not np.array_equal(result.image, dressed.image)


def test_the_targets_cut_keeps_her_outline(host, astronaut, hopper, tmp_path):
    host.run("analyze", photo=hopper).save(tmp_path)
    person = np.asarray(Image.open(tmp_path / "instances.png"))
    result = host.run("transfer", source=astronaut, target=hopper, cut="target")
    assert result.details["cut"] == "target"
    assert orange(result.image[SHOULDER]) > 0.7
    assert not changed(pixels(hopper), result.image)[
        cv2.dilate(person, np.ones((15, 15))) == 0
    ].any()


def test_someone_in_their_own_clothes_looks_as_they_did(host, hopper):
    result = host.run("transfer", source=hopper, target=hopper)
    assert result.details["cut"] == "target"
    assert np.abs(result.image.astype(int) - pixels(hopper))[350:].mean() < 4


@pytest.mark.parametrize("pick", [2, "2", (760, 450), "760,450", [560, 20, 440, 490]])
def test_a_person_is_chosen_by_number_point_or_box(host, couple, pick):
    result = host.run("transfer", source=couple, target=couple, source_person=1, target_person=pick)
    assert result.details["target_person"]["number"] == 2
    assert orange(result.image[480:, 560:620]) > 0.5
    assert not changed(couple, result.image)[:, :360].any()


def test_a_corrected_label_map_is_obeyed(host, astronaut, hopper, tmp_path):
    host.run("analyze", photo=hopper).save(tmp_path)
    labels = np.array(Image.open(tmp_path / "person-1/labels.png"))
    labels[470:540, 310:420] = Label.BAG  # her medals, as something held
    result = host.run("transfer", source=astronaut, target=hopper, target_labels=labels)
    edited = changed(pixels(hopper), result.image)
    assert not edited[476:534, 316:414].any()
    assert edited[470:540, 150:280].mean() > 0.95


def test_a_label_map_of_everyone_edits_only_the_chosen_person(host, couple, tmp_path):
    host.run("analyze", photo=couple).save(tmp_path)
    options = {"source_person": 1, "target_person": 2, "target_labels": tmp_path / "labels.png"}
    result = host.run("transfer", source=couple, target=couple, **options)
    assert orange(result.image[480:, 560:620]) > 0.5
    assert not changed(couple, result.image)[:, :360].any()


def test_pointing_finds_someone_who_was_missed(host, astronaut, hopper):
    photo = np.pad(pixels(hopper), ((0, 400), (0, 1100), (0, 0)), constant_values=150)
    photo[880:976, 1480:1576] = cv2.resize(
        pixels(astronaut), (96, 96), interpolation=cv2.INTER_AREA
    )
    assert len(host.run("analyze", photo=photo).details["people"]) == 1
    result = host.run("transfer", source=hopper, target=photo, target_person=(1515, 940))
    edited = changed(photo, result.image)
    assert result.details["target_person"]["number"] is None
    assert edited[930:970, 1495:1525].mean() > 0.9
    assert not edited[:850].any()


def test_only_the_named_parts_move(command, photos, tmp_path):
    status, out, _ = command(
        "transfer", "--parts", "headwear", "hair", *photos[::-1], "--json", "-o", tmp_path / "o.png"
    )
    edited = changed(pixels(photos[0]), pixels(tmp_path / "o.png"))
    assert status == 0
    assert "headwear" in json.loads(out)["parts"]
    assert edited[30:60, 190:260].mean() > 0.9
    assert not edited[260:].any()


def test_a_layout_cannot_bare_a_covered_chest(host, astronaut, hopper):
    result = host.run(
        "transfer", source=astronaut, target=hopper, use={"warp_layout": "undressing"}
    )
    (skin,) = (layer for layer in result.layers if layer.name == "Skin")
    bare = np.zeros((600, 512), bool)
    x, y, width, height = skin.box
    bare[y : y + height, x : x + width] = skin.pixels[..., 3] > 0
    assert bare[400:440, 150:380].mean() > 0.5  # the plugin's layout holds elsewhere
    assert not bare[545:595, 190:340].any()


def test_a_small_hole_in_new_cloth_is_mended(host, astronaut, hopper):
    result = host.run("transfer", source=astronaut, target=hopper, use={"warp_layout": "torn"})
    (top,) = (layer for layer in result.layers if layer.name == "Top")
    assert top.pixels[HOLE[1] - top.box[1], HOLE[0] - top.box[0], 3] == 255


def test_both_writes_the_two_directions(host, command, dressed, photos, tmp_path):
    status, out, _ = command("transfer", *photos, "--both", "-o", tmp_path / "out.png")
    reverse = host.run("transfer", source=photos[1], target=photos[0])
    assert (status, out.count("Wrote")) == (0, 2)
    assert np.array_equal(pixels(tmp_path / "out.png"), dressed.image)
    assert np.array_equal(pixels(tmp_path / "out-reverse.png"), reverse.image)


def test_harmonize_sets_how_far_cloth_takes_the_targets_light(host, astronaut, hopper):
    def suit(target, **options):
        image = host.run("transfer", source=astronaut, target=target, **options).image
        return np.median(image[SHOULDER], axis=(0, 1))

    dim = (pixels(hopper) * 0.55).astype(np.uint8)
    exact, half, full = (suit(dim, harmonize=amount) for amount in (0, 0.5, 1))
    assert np.abs(exact - suit(hopper, harmonize=0)).max() < 8
    assert exact[0] > half[0] + 20 > full[0] + 40
    assert np.abs(full / full.sum() - exact / exact.sum()).max() < 0.06
    assert np.ptp(suit(Image.open(hopper).convert("L"))) <= 1


def test_cloth_takes_the_targets_grain_and_softness(host, astronaut, hopper):
    def detail(target):
        image = host.run("transfer", source=astronaut, target=target).image
        return np.abs(cv2.Laplacian(image[SHOULDER][..., 0], cv2.CV_32F)).mean()

    noise = np.random.default_rng(0).normal(0, 7, (600, 512, 1))
    grainy = (pixels(hopper) + noise).clip(0, 255).astype(np.uint8)
    assert detail(cv2.GaussianBlur(pixels(hopper), (0, 0), 4)) < 0.8 * detail(hopper)
    assert detail(grainy) > 1.5 * detail(hopper)


def test_a_new_top_never_bares_legs_that_only_a_long_coat_covered(host, data):
    source, target = (data / f"street/photos/{number}.jpg" for number in ("0331", "0251"))
    labels = np.where(np.asarray(Image.open(data / "street/labels/0251.png")) > 0, Label.OUTER, 0)
    labels[:160][labels[:160] > 0] = Label.FACE
    result = host.run("transfer", source=source, target=target, target_labels=labels, parts="top")
    edited = changed(pixels(target), result.image)
    assert edited[220:380][labels[220:380] > 0].mean() > 0.9
    assert not edited[540:].any()


def test_a_head_shot_is_refused_as_a_source(host, astronaut, hopper):
    with pytest.raises(InputError, match="shows no top .* little more than the head"):
        host.run("transfer", source=pixels(hopper)[:365], target=astronaut)


def test_a_source_cut_off_at_the_neck_still_gives_its_clothes(host, astronaut, hopper):
    result = host.run("transfer", source=pixels(hopper)[290:], target=astronaut)
    assert orange(pixels(astronaut)[260:330, 80:300]) > 0.4
    assert orange(result.image[260:330, 80:300]) < 0.1


@pytest.mark.parametrize(
    ("hook", "plugins"),
    [("synthesise", ("real-pixels", "has")), ("warp_layout", ("stacked", "layout-net"))],
)
def test_a_network_corrects_its_twin_and_leaves_most_alone(host, astronaut, hopper, hook, plugins):
    options = {"source": hopper, "target": astronaut, "cut": "source"}
    twin, network = (host.run("transfer", **options, use={hook: name}).image for name in plugins)
    assert changed(twin, network).sum() > 500
    assert np.abs(twin.astype(int) - network).mean() < 4


@pytest.mark.parametrize("plugin", ["geodesic", "softmax"])
def test_hidden_colours_are_completed_from_the_same_garment(host, plugin):
    context = host.context({"complete_colours": plugin})
    surface = context.call("body_model").surface
    x, height, _ = surface.rest.T
    colours = np.where(height[:, None] < 0, np.float32([200, 0, 0]), np.float32([0, 0, 200]))
    known = x > 0
    filled = context.call(
        "complete_colours", surface=surface, colours=colours * known[:, None], known=known
    )
    assert np.array_equal(filled[known], colours[known])
    clear_of_the_waist = ~known & ((height > 0.25) | (np.abs(height + 0.3) < 0.1))
    assert np.abs(filled - colours)[clear_of_the_waist].mean() < 20


def test_a_low_confidence_comes_with_its_reason(host, dressed, astronaut, hopper):
    assert dressed.details["confidence"] >= 0.5
    assert (dressed.details["reason"], dressed.warnings) == (None, [])
    mostly_invented = host.run("transfer", source=pixels(hopper)[:520], target=astronaut)
    assert mostly_invented.details["confidence"] < 0.5
    assert "had to be invented" in mostly_invented.details["reason"]
    assert mostly_invented.details["reason"] in mostly_invented.warnings[-1]


@pytest.mark.parametrize("seed", range(8))
def test_any_crop_scale_and_flip_gives_a_result_or_an_input_error(host, couple, seed):
    random = np.random.default_rng(seed)

    def mangled():
        x, y = random.integers(0, 700), random.integers(0, 120)
        crop = couple[y : y + random.integers(150, 512), x : x + random.integers(200, 900)]
        scale = random.uniform(0.2, 1.5)
        return cv2.resize(crop[:, :: random.choice([-1, 1])], None, fx=scale, fy=scale)

    source, target = mangled(), mangled()
    options = {"parts": ["outfit", "all", "top"][seed % 3], "cut": ["source", "target"][seed % 2]}
    try:
        assert (
            host.run("transfer", source=source, target=target, **options).image.shape
            == target.shape
        )
    except InputError as error:
        assert str(error).startswith(("the source image: ", "the target image: "))


def test_a_plain_backdrop_with_a_gradient_is_filled_without_blocks(host):
    rows, columns = np.indices((200, 300))
    truth = np.dstack([90 + 0.4 * columns + 0.2 * rows] * 3).round().astype(np.uint8)
    hole = (abs(columns - 150) < 40) & (abs(rows - 100) < 70)
    photo = Photo(truth * ~hole[..., None])
    inputs = {"grid": photo.window, "hole": hole, "people": hole, "window": photo.window}
    filled = host.context().call("fill_background", photo=photo, **inputs, seed=0).pixels
    assert np.abs(np.diff(filled[30:170, 111:190].astype(int), axis=1)).max() <= 3
    assert np.abs(filled.astype(int) - truth)[hole].max() < 10


def test_a_kerb_runs_on_behind_what_was_taken_away_and_nothing_comes_from_afar(host):
    rows, columns = np.indices((400, 400))
    truth = np.where(abs(rows - 300)[..., None] < 8, np.uint8(220), np.uint8([90, 92, 96]))
    truth[20:80, 10:90], truth[368:378, 170:230] = (20, 20, 20), (30, 30, 30)
    truth[35:65, 25:75] = (0, 90, 255)
    hole = (abs(columns - 200) < 110) & (rows > 120) & (rows < 370)
    photo = Photo(truth * ~hole[..., None])
    inputs = {"grid": photo.window, "hole": hole, "people": hole, "window": photo.window}
    filled = host.context().call("fill_background", photo=photo, **inputs, seed=0).pixels
    assert filled[295:305, 90:310].min() > 180
    assert np.ptp(filled[hole], axis=1).max() < 25


def test_the_old_clothes_hue_is_taken_out_of_the_hair_beside_them(host):
    figure = mannequin(host.context())
    labels, picture = figure.labels.copy(), figure.photo.pixels.copy()
    picture[labels == Label.TOP] = (20, 170, 60)
    labels[80:190, 160:185], picture[80:190, 160:185] = Label.HAIR, (90, 60, 40)
    picture[182:190, 160:185] = (55, 115, 50)
    figure = replace(figure, photo=Photo(picture), labels=labels)
    cleaned, changes = despilled(picture, figure.window, figure, labels == Label.TOP)
    red, green, _ = cleaned[186, 172]
    assert red > green
    assert not changes[80:178, 163:182].any()
