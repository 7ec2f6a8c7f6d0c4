import zipfile

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.helpers import changed, pixels
from wearwhere.core import InputError
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.choice import choose
from wearwhere.hooks.labels import Label, Labels
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joint
from wearwhere.hooks.renderings import Rendering
from wearwhere.plugins.compositing.complexion import with_skin_like
from wearwhere.plugins.compositing.face_light import FaceLight, tints_of
from wearwhere.plugins.person_insertion.in_front import in_front

WALL, BESIDE_HER = (90, 120, 180), (560, 120, 380, 540)
DARK_SKINNED, LOOKING_RIGHT = ("1911", "1331", "0731"), "1243"


@pytest.fixture(scope="module")
def room(hopper):
    """Grace Hopper, with bare wall to her right."""
    return cv2.copyMakeBorder(pixels(hopper), 60, 0, 0, 450, cv2.BORDER_CONSTANT, value=WALL)


@pytest.fixture(scope="module")
def her(host, room, tmp_path_factory):
    """The masks of her face and of all of her."""
    folder = tmp_path_factory.mktemp("found")
    found = host.run("analyze", photo=room)
    found.save(folder)
    hull = np.int32(np.rint(found.details["people"][0]["face"]))
    return cv2.fillConvexPoly(np.zeros(room.shape[:2], "u1"), hull, 1) > 0, np.asarray(
        Image.open(folder / "instances.png")
    ) > 0


@pytest.fixture(scope="module")
def added(host, astronaut, room):
    return host.run("insert", person=astronaut, scene=room)


def layer(result, name):
    return next(each for each in result.layers if each.name == name)


def test_the_newcomer_stands_beside_her_at_her_size(host, added, room, her):
    hers, theirs = (
        person["head"] for person in host.run("analyze", photo=added.image).details["people"]
    )
    assert 0.8 < theirs["size"] / hers["size"] < 1.2
    assert 1 < (theirs["x"] - hers["x"]) / hers["size"] < 4
    assert abs(theirs["y"] - hers["y"]) < hers["size"]
    assert not changed(room, added.image)[her[0]].any()
    assert not changed(room, added.image)[:, :150].any()


def test_a_half_length_person_is_not_given_legs(added):
    assert added.details["pose"] == "keep"
    assert added.details["invented"] < 0.1


def test_a_seed_repeats_and_another_proposes_another_place(host, added, astronaut, room):
    again, other = (host.run("insert", person=astronaut, scene=room, seed=seed) for seed in (0, 1))
    assert np.array_equal(again.image, added.image)
    assert other.details["box"] != added.details["box"]
    sheet = host.run("insert", person=astronaut, scene=room, candidates=2)
    assert [each["box"] for each in sheet.details["candidates"]] == [
        added.details["box"],
        other.details["box"],
    ]
    assert sheet.image.shape[1] > 2 * sheet.image.shape[0]


def test_order(host, astronaut, room, her):
    face, body = her
    over_her = {"person": astronaut, "scene": room, "box": [150, 150, 420, 510]}
    back, front, auto = (
        changed(room, host.run("insert", **over_her, order=o).image)
        for o in ("back", "front", "auto")
    )
    assert back[body].mean() < 0.03
    assert front[face].mean() > 0.3
    assert not auto[face].any()


def test_openraster_keeps_what_a_neighbour_hides(host, astronaut, room, her, tmp_path):
    result = host.run(
        "insert", person=astronaut, scene=room, box=[300, 150, 420, 510], order="back"
    )
    result.save(tmp_path / "out.ora")
    person = layer(result, "Person")
    assert ((person.pixels[..., 3] == 255) & (person.alpha == 0)).sum() > 5000
    with zipfile.ZipFile(tmp_path / "out.ora") as archive:
        stack = archive.read("stack.xml").decode()
    assert (
        stack.index('"In front of person"')
        < stack.index('name="Person"')
        < stack.index('"Original"')
    )
    assert np.abs(flattened_ora(tmp_path / "out.ora").astype(int) - result.image).max() <= 1


def flattened_ora(path):
    from xml.etree import ElementTree

    with zipfile.ZipFile(path) as archive:
        root = ElementTree.fromstring(archive.read("stack.xml"))
        canvas = Image.new("RGBA", (int(root.get("w")), int(root.get("h"))))
        for each in reversed(root.findall(".//layer")):
            canvas.alpha_composite(
                Image.open(archive.open(each.get("src"))).convert("RGBA"),
                (int(each.get("x")), int(each.get("y"))),
            )
    return np.asarray(canvas.convert("RGB"))


@pytest.mark.parametrize("render", ["mcrn", "warped"])
def test_in_an_empty_scene_a_whole_figure_fills_the_box_and_casts_a_shadow(host, hopper, render):
    empty = np.full((700, 500, 3), WALL, np.uint8)
    result = host.run(
        "insert", person=hopper, scene=empty, box=[150, 50, 200, 600], use={"render_person": render}
    )
    x, y, width, height = layer(result, "Person").box
    assert (y, y + height, x + width / 2) == pytest.approx((50, 650, 250), abs=25)
    assert layer(result, "Shadow").box[1] > 550
    assert "invented" in result.warnings[0]
    assert result.image[420:480][changed(empty, result.image)[420:480]].mean() < 90  # trousers


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.9, 0.72)])
def test_a_black_and_white_scene_gets_a_black_and_white_person(host, astronaut, room, tint):
    grey = (
        (cv2.cvtColor(room, cv2.COLOR_RGB2GRAY)[..., None] * np.array(tint))
        .round()
        .astype(np.uint8)
    )
    result = host.run("insert", person=astronaut, scene=grey).image
    new = result[changed(grey, result)].astype(float)
    assert len(new) > 20_000
    assert np.abs(new - new[:, :1] * tint).mean() < 1.5


def test_the_newcomer_takes_the_scenes_light_as_far_as_asked(host, astronaut, room):
    dusk = (room * np.array([0.35, 0.4, 0.55])).astype(np.uint8)
    own, taken = (
        layer(host.run("insert", person=astronaut, scene=dusk, harmonize=h), "Person").pixels
        for h in (0, 1)
    )
    own, taken = (each[each[..., 3] == 255][:, :3].mean(axis=0) for each in (own, taken))
    assert taken.mean() < 0.8 * own.mean()
    assert taken[2] / taken[0] > own[2] / own[0]


def test_a_cut_out_keeps_its_own_edge(host, astronaut, room):
    alpha = host.run("labels", photo=astronaut).image.any(axis=2) * np.uint8(255)
    spoilt = np.where(alpha[..., None] > 0, pixels(astronaut), np.uint8([0, 255, 0]))
    person = layer(
        host.run("insert", person=np.dstack([spoilt, alpha]), scene=room, harmonize=0), "Person"
    ).pixels.astype(int)
    green = person[..., 1] - np.maximum(person[..., 0], person[..., 2]) > 60
    assert (green & (person[..., 3] > 40)).sum() < 20


@pytest.mark.parametrize(
    "use",
    [
        {},
        {
            "placement": "beside",
            "matte": "colour-line",
            "enlarge": "bicubic",
            "harmonise_person": "own-light",
            "refine_face": "real-face",
        },
    ],
)
def test_the_scenes_pose_with_the_networks_or_their_twins(host, astronaut, room, use):
    result = host.run("insert", person=astronaut, scene=room, pose="scene", use=use)
    assert result.details["pose"] == "scene"
    assert len(host.run("analyze", photo=result.image).details["people"]) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"box": [2000, 0, 100, 300]}, "is empty or outside it"),
        ({"box": "1,2,3"}, "must be x,y,width,height"),
        ({"box": [10, 10, 4, 5]}, "cannot hold a person"),
        ({"scene": np.full((400, 400, 3), 200, np.uint8)}, "say where with a box"),
        ({"person": np.full((400, 400, 3), 200, np.uint8)}, "found nobody"),
        ({"candidates": 2.5}, "whole number"),
    ],
)
def test_refusals(host, astronaut, room, change, message):
    with pytest.raises(InputError, match=message):
        host.run("insert", **{"person": astronaut, "scene": room, **change})


def test_the_command_takes_a_box_in_any_spelling(command, host, astronaut, hopper, tmp_path):
    expected = host.run(
        "insert", person=astronaut, scene=hopper, box=[-20, 100, 300, 500], order="front"
    ).image
    for box in (["-20,100,300,500"], ["-20", "100", "300", "500"]):
        assert (
            command(
                "insert",
                "--box",
                *box,
                astronaut,
                hopper,
                "--order",
                "front",
                "-o",
                tmp_path / "o.png",
            )[0]
            == 0
        )
        assert np.array_equal(pixels(tmp_path / "o.png"), expected)


def test_a_table_that_hides_her_hides_the_newcomer_too(host, hopper, room):
    cloth = np.full((260, room.shape[1], 3), (236, 230, 214), np.uint8)
    at_table = np.vstack([room, cloth])
    result = host.run("insert", person=hopper, scene=at_table)
    edited = changed(at_table, result.image)
    assert edited[len(room) - 30 : len(room) - 10].sum() > 2000
    assert not edited[len(room) + 15 :].any()
    box = {"box": result.details["box"], "order": "front"}
    before_it = changed(at_table, host.run("insert", person=hopper, scene=at_table, **box).image)
    assert before_it[len(room) + 15 :].sum() > 5000


def test_the_newcomer_does_not_show_through_what_stands_on_a_table(host, hopper, room):
    wide = cv2.copyMakeBorder(room, 0, 0, 0, 700, cv2.BORDER_CONSTANT, value=WALL)
    at_table = np.vstack([wide, np.full((260, wide.shape[1], 3), (236, 230, 214), np.uint8)])
    at_table[len(room) : -120, 1280:1360] = WALL  # a vase
    edited = changed(
        at_table,
        host.run("insert", person=hopper, scene=at_table, box=(1000, 126, 647, 1949)).image,
    )
    assert edited[len(room) - 30 : len(room) - 10, 1280:1360].all()
    assert not edited[len(room) + 15 :].any()


def test_the_newcomer_is_lit_from_the_side_that_she_is(host, astronaut, room):
    def right_over_left(way):
        light = np.exp(way * 0.45 * np.tanh((np.arange(room.shape[1]) - 260) / 40))
        scene = (0.62 * room * np.where(np.arange(room.shape[1]) < 512, light, 1)[:, None]).round()
        result = host.run("insert", person=astronaut, scene=scene.astype("u1"), box=BESIDE_HER)
        person = layer(result, "Person").pixels
        left, right = (h[h[..., 3] == 255][:, :3].mean() for h in np.array_split(person, 2, axis=1))
        return right / left

    assert right_over_left(1) > 1.08 * right_over_left(-1)


def test_a_dark_complexion_is_not_taken_for_a_dark_photo(host, data):
    people = [data / f"street/photos/{number}.jpg" for number in DARK_SKINNED]
    scene = sorted((data / "groups").iterdir())[24]
    for person in people:
        own, lit = (
            layer(host.run("insert", person=person, scene=scene, harmonize=h), "Person").pixels
            for h in (0, 1)
        )
        own, lit = (each[each[..., 3] == 255][:, :3].mean() for each in (own, lit))
        assert lit < 1.25 * own


def test_a_small_person_is_enlarged_more_truly_than_by_interpolation(host, astronaut):
    truth = pixels(astronaut)
    small = cv2.resize(truth, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    learned, plain = (
        cv2.PSNR(host.context({"enlarge": name}).call("enlarge", pixels=small), truth)
        for name in ("detail-net", "bicubic")
    )
    assert learned > plain


def test_beside_people_who_sit_the_frame_does_not_cut_the_newcomers_head(host, data):
    scene = sorted((data / "groups").iterdir())[10]
    for number in ("0251", "0341"):
        result = host.run("insert", person=data / f"street/photos/{number}.jpg", scene=scene)
        assert result.details["box"][1] > 0


def test_behind_people_on_the_grass_the_newcomer_kneels_unless_given_a_box(host, data):
    inputs = {
        "person": data / "street/photos/0341.jpg",
        "scene": sorted((data / "groups").iterdir())[26],
    }
    before = pixels(inputs["scene"])
    result = host.run("insert", **inputs)
    assert result.details["behind"]
    assert result.details["confidence"] > 0.9
    assert not changed(before, result.image)[-60:].any()
    boxed = host.run("insert", **inputs, box=(0, 100, 200, 720))
    assert changed(before, boxed.image)[-5:].any()


def test_beside_people_who_jump_the_newcomer_stands_on_the_ground(host, data):
    scene = sorted((data / "groups").iterdir())[6]
    result = host.run("insert", person=data / "street/photos/0341.jpg", scene=scene)
    _, top, _, height = result.details["box"]
    assert top + height > 0.9 * len(result.image)


def lit_by(host, person, scene, harmonize):
    """The result, and the mask of the newcomer's face."""
    result = host.run("insert", person=person, scene=scene, box=BESIDE_HER, harmonize=harmonize)
    labels = host.run("labels", photo=result.image, who=2).image
    return result.image, (labels == LABEL_COLOURS[Label.FACE]).all(axis=2)


def test_pale_skin_takes_the_groups_colour_and_the_clothes_keep_theirs(host, hopper, room):
    def redness(picture, mask):
        return np.log(picture[mask][:, 0].mean() / picture[mask][:, 2].mean())

    grey = cv2.cvtColor(pixels(hopper), cv2.COLOR_RGB2GRAY)[..., None]
    pale = (0.45 * pixels(hopper) + 0.55 * grey).astype(np.uint8)
    own, face = lit_by(host, pale, room, 0)
    taken, dark = lit_by(host, pale, room, 1)[0], changed(room, own) & (own.max(axis=2) < 60)
    assert redness(taken, face) > redness(own, face) + 0.2
    assert abs(redness(taken, dark) - redness(own, dark)) < 0.2


def test_a_face_in_shade_comes_up_to_the_groups_despite_a_bright_rim(host, astronaut):
    scene = cv2.copyMakeBorder(pixels(astronaut), 150, 0, 0, 450, cv2.BORDER_CONSTANT, value=WALL)
    own, face = lit_by(host, astronaut, scene, 0)
    shaded = pixels(astronaut).copy()
    shaded[:, :250] = 0.6 * shaded[:, :250]
    assert np.median(lit_by(host, shaded, scene, 1)[0][face]) > 0.85 * np.median(own[face])


def test_a_hard_shadow_on_the_newcomers_face_is_softened(host, hopper, room):
    shaded = pixels(hopper).copy()
    shaded[:, 265:] //= 2
    own, face = lit_by(host, shaded, room, 0)
    middle = int(np.nonzero(face)[1].mean())
    own, taken = (
        np.median(each[:, middle + 10 :][face[:, middle + 10 :]])
        / np.median(each[:, : middle - 10][face[:, : middle - 10]])
        for each in (own, lit_by(host, shaded, room, 1)[0])
    )
    assert taken > 1.2 * own


@pytest.mark.parametrize("mirrored", [False, True])
def test_someone_in_profile_looks_at_the_group(host, data, hopper, mirrored):
    person = pixels(data / f"street/photos/{LOOKING_RIGHT}.jpg")[:, :: -1 if mirrored else 1]
    scene = cv2.copyMakeBorder(pixels(hopper), 120, 0, 450, 450, cv2.BORDER_CONSTANT, value=WALL)
    x, _, width, _ = host.run("insert", person=person, scene=scene).details["box"]
    assert (x + width / 2 > scene.shape[1] / 2) == mirrored


def test_nobody_shows_through_a_hole_in_a_neighbours_labels(host, room):
    context = host.context()
    subject = choose(context, Photo(room), None)
    window = subject.photo.window
    index = subject.labels.on(window).copy()
    x, y = subject.joints.points[Joint.LEFT_SHOULDER].astype(int) - (20, 0)
    index[y - 25 : y + 25, x - 25 : x + 25] = 0
    vars(subject)["labels"] = Labels(index, window)
    hiding = in_front([subject], None, window).index > 0
    assert hiding[y - 25 : y + 25, x - 25 : x + 25].all()
    assert (hiding & (subject.claim.on(window) == 0)).sum() < 0.01 * hiding.sum()
    cut_through = window.part((slice(0, y + 60), slice(0, x)))  # as a newcomer's own window may
    assert in_front([subject], None, cut_through).index[y - 25 : y + 25, x - 25 :].all()


def test_a_lavender_white_takes_the_white_that_the_group_wears(host, hopper, room):
    shirt = pixels(hopper).min(axis=2) > 170
    lavender = np.where(shirt[..., None], pixels(hopper) * (0.9, 0.87, 0.98), pixels(hopper))
    own, taken = (lit_by(host, lavender.astype("u1"), room, amount)[0] for amount in (0, 1))
    white = changed(room, own) & (own.min(axis=2) > 160)
    own, taken = (np.log(x[white][:, 2].mean() / x[white][:, 1].mean()) for x in (own, taken))
    assert taken < 0.6 * own


def test_someone_cut_from_a_seated_row_is_not_sunk_to_the_foot_of_the_frame(host, data):
    groups = sorted((data / "groups").iterdir())
    result = host.run("insert", person=groups[15], scene=groups[27])
    assert result.details["box"][1] < 0.5 * len(result.image)


def test_a_newcomer_does_not_stand_through_a_bench(host, data):
    scene = sorted((data / "groups").iterdir())[31]
    result = host.run("insert", person=data / "street/photos/0591.jpg", scene=scene)
    covered = cv2.absdiff(pixels(scene), result.image).max(axis=2) > 40
    assert covered[len(covered) * 2 // 3 :].mean() < 0.004


def test_someone_seated_is_not_shown_sitting_on_air(host, data):
    groups = sorted((data / "groups").iterdir())
    on_a_bench, standing = groups[20], groups[33]
    result = host.run("insert", person=on_a_bench, who=1, scene=standing)
    x, y, width, height = result.details["box"]
    legs = changed(result.image, pixels(standing))[y + 2 * height // 3 :, max(x, 0) : x + width]
    assert legs.sum() < 0.15 * width * height / 3


def retinted(face, others, lit):
    """A square of `face` colours, after it has met faces of one other colour."""
    window = Window.over((0, 0, *face.shape[1::-1]))
    person = Rendering(face, np.full(window.shape, 255, np.uint8), window)
    labels = Labels(np.full(window.shape, Label.FACE, np.uint8), window)
    theirs = FaceLight(lit, 0, 1, tints_of(np.array(others)), window.box)
    return tints_of(with_skin_like(person, labels, 300, theirs, 0, 1).pixels)


def test_a_fair_face_takes_less_colour_from_darker_skin_than_from_a_warmer_light():
    fair = np.full((60, 60, 3), (220, 180, 160), np.uint8)
    rich = {lit: retinted(fair, (150, 85, 55), lit)[30, 30] for lit in (0.4, 0.75)}
    gained = {lit: np.linalg.norm(tint - tints_of(fair[0, 0])) for lit, tint in rich.items()}
    assert gained[0.4] < 0.5 * gained[0.75]


def test_the_green_of_grass_is_taken_off_a_jaw():
    face = np.full((60, 60, 3), (200, 150, 130), np.uint8)
    face[46:] = 160, 140, 104
    before, after = tints_of(face) @ (-1, 2, -1), retinted(face, face[0, 0], 0.6) @ (-1, 2, -1)
    assert after[55, 30] - after[10, 30] < 0.4 * (before[55, 30] - before[10, 30])
