"""Both real editors, without a window. Each is started once, and plays every case."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.editors.running import Home, available
from tests.helpers import OUTSIDE, WIDE_GAMUT, changed, pixels
from wearwhere.core.imaging import encode_png, read_photo, to_depth

OPERATIONS = ("transfer", "insert", "draw")
BLUE_BAND = [150, 520, 220, 60]
BOTTOM = (32, 64, 224)


@pytest.fixture(scope="module")
def files(host, astronaut, hopper, couple, tmp_path_factory):
    """Lossless, so that the editor and the command start from the same pixels."""
    folder = tmp_path_factory.mktemp("a b ü 人")
    layout = host.run("labels", photo=hopper).image.copy()
    layout[520:580, 150:370] = BOTTOM
    room = cv2.copyMakeBorder(
        pixels(hopper), 0, 0, 0, 400, cv2.BORDER_CONSTANT, value=(90, 120, 180)
    )
    arrays = {
        "source": pixels(astronaut),
        "target": pixels(hopper),
        "layout": layout,
        "scene": room,
        "couple": couple,
    }
    for name, array in arrays.items():
        (folder / f"{name}.png").write_bytes(encode_png(array))
        noise = np.random.default_rng(0).integers(-100, 100, array.shape)
        (folder / f"{name}-16.png").write_bytes(
            encode_png((257 * array.astype(int) + noise).clip(0, 65535).astype("u2"))
        )
    Image.fromarray(pixels(hopper)).save(folder / "wide.png", icc_profile=WIDE_GAMUT)
    return {path.stem: str(path) for path in folder.iterdir()}


def jobs(files, depth=""):
    """By operation: the parameter that is edited, its file, and the other values."""
    return {
        "transfer": ("target", files[f"target{depth}"], {"source": files["source"]}),
        "insert": ("scene", files[f"scene{depth}"], {"person": files["source"]}),
        "draw": ("person", files[f"target{depth}"], {"layout": files["layout"]}),
    }


@pytest.fixture(scope="module", params=["gimp", "krita"])
def home(request):
    if not available(request.param):
        pytest.skip("run tests/editors/set-up first")
    made = Home(request.param, "--manifest", OUTSIDE)
    record = json.loads(made.record.read_bytes())
    record["environment"]["PYTHONPATH"] = str(OUTSIDE.parents[2])
    made.record.write_text(json.dumps(record))
    yield made
    made.remove()


@pytest.fixture(scope="module")
def played(home, files):
    dress = {"run": "transfer", "values": {"source": files["source"]}}
    exactly = {"run": "transfer", "values": {"source": files["source"], "harmonize": 0}}
    add = {"run": "insert", "values": {"person": files["source"]}}
    cases = {
        f"{name}{depth}": {"photo": photo, "steps": [{"run": name, "values": values}]}
        for depth in ("", "-16")
        for name, (_, photo, values) in jobs(files, depth).items()
    }
    cases |= {
        "from another image": {
            "photo": files["target"],
            "steps": [{"run": "transfer", "open": {"source": files["source"]}}],
        },
        "selected": {"photo": files["couple"], "steps": [{**dress, "select": [560, 30, 440, 470]}]},
        "boxed": {"photo": files["scene"], "steps": [{**add, "select": [520, 150, 340, 450]}]},
        "moved": {"photo": files["scene"], "steps": [add, {"run": "insert", "move": [-60, 0]}]},
        "painted": {
            "photo": files["target"],
            "steps": [{"run": "labels"}, {"run": "draw", "paint": [*BLUE_BAND, BOTTOM]}],
        },
        "offset": {"photo": files["target"], "canvas": [600, 560, 50, -70], "steps": [dress]},
        "wide": {"photo": files["wide"], "steps": [exactly]},
        "third party": {"photo": files["target"], "steps": [{"run": "invert"}]},
        "no source": {
            "photo": files["target"],
            "steps": [{"run": "transfer", "values": {"source": "/none.jpg"}}],
        },
    }
    for kind in ("linear", "grey", "indexed")[: 3 if home.editor == "gimp" else 2]:
        cases[kind] = {
            "photo": files["target"],
            "as": kind,
            "steps": [dress if kind == "grey" else exactly],
        }
    answers = home.run(cases)

    def case(name):
        assert "crash" not in answers[name], answers[name]["crash"]
        return answers[name]

    return case


def seen(described):
    """(H, W, 3) uint16."""
    raw = np.fromfile(described["raw"], f"u{described['bits'] // 8}").reshape(described["shape"])
    return to_depth(raw[..., :3] if described["order"] == "RGBA" else raw[..., 2::-1], np.uint16)


def last(answer):
    step = answer["steps"][-1]
    assert not step["error"]
    return seen(step["after"])


def levels(first, second):
    return np.abs(to_depth(first, np.uint8).astype(int) - to_depth(second, np.uint8))


@pytest.mark.parametrize("depth", ["", "-16"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_the_document_matches_the_command(played, host, files, name, depth):
    edited, photo, values = jobs(files, depth)[name]
    result, answer = host.run(name, **{edited: photo}, **values), played(f"{name}{depth}")
    original, touched = read_photo(photo).stored, np.zeros(result.image.shape[:2], bool)
    for layer in result.layers:
        x, y, width, height = layer.box
        touched[y : y + height, x : x + width] |= layer.alpha > 0
    assert touched.mean() > 0.01
    assert levels(last(answer), result.image).max() <= 1
    assert np.array_equal(last(answer)[~touched], to_depth(original, np.uint16)[~touched])
    group, below = answer["steps"][0]["layers"]
    assert group["name"] == f"wearwhere: {name}"
    assert [layer["name"].split(" #")[0] for layer in group["inside"]] == [
        layer.name for layer in reversed(result.layers)
    ]
    assert all(layer["masked"] for layer in group["inside"])
    assert not below["inside"]


def test_the_other_photo_may_be_an_open_image(played):
    assert np.array_equal(last(played("from another image")), last(played("transfer")))


def test_the_selection_picks_the_person_or_is_the_box(played, host, files):
    edited = changed(seen(played("selected")["before"]), last(played("selected")))
    assert edited[:, 512:].any()
    assert not edited[:, :480].any()
    boxed = host.run(
        "insert", person=files["source"], scene=files["scene"], box=[520, 150, 340, 450]
    )
    assert levels(last(played("boxed")), boxed.image).max() <= 1


def test_moving_the_newcomer_and_running_again_redoes_it_there(played, host, files):
    photos = {"person": files["source"], "scene": files["scene"]}
    x, *rest = host.run("insert", **photos).details["box"]
    assert (
        levels(last(played("moved")), host.run("insert", **photos, box=[x - 60, *rest]).image).max()
        <= 1
    )
    assert len(played("moved")["steps"][-1]["layers"]) == 2


def test_drawing_starts_from_the_persons_own_map(played):
    assert np.array_equal(last(played("painted")), last(played("draw")))


def test_an_offset_layer_in_a_group_that_overhangs_the_canvas(played):
    assert np.array_equal(last(played("offset"))[:530, 50:562], last(played("transfer"))[70:])
    (mine,) = played("offset")["steps"][0]["layers"]
    assert mine["inside"][0]["name"] == "wearwhere: transfer"


@pytest.mark.parametrize("kind", ["linear", "grey", "wide"])
def test_other_kinds_of_document(played, host, files, kind):
    before, after = seen(played(kind)["before"]), last(played(kind))
    target = files["wide"] if kind == "wide" else to_depth(before, np.uint8)
    expected = host.run(
        "transfer", source=files["source"], target=target, harmonize=0.5 * (kind == "grey")
    ).image
    edited = changed(before, after)
    assert not edited[:200].any()
    assert edited[450:].mean() > 0.7
    # Another colour space moves the parse a little, and so the weave: the colours must agree.
    assert to_depth(after, np.uint8)[450:].mean((0, 1)) == pytest.approx(
        expected[450:].mean((0, 1)), abs=3
    )


def test_a_third_party_operation_appears(played, hopper):
    assert np.array_equal(to_depth(last(played("third party")), np.uint8), ~pixels(hopper))


def test_what_cannot_be_done_gets_a_message_and_changes_nothing(played, home):
    messages = {"no source": "/none.jpg: No such file"} | (
        {"indexed": "Mode > RGB"} if home.editor == "gimp" else {}
    )
    for name, message in messages.items():
        (step,) = played(name)["steps"]
        assert message in step["error"]
        assert len(step["layers"]) == 1
