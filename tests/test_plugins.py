"""The seams: plugins from outside the package, manifests, and lazy loading."""

import json
import subprocess
import sys

import numpy as np
import pytest
import yaml

from tests.helpers import OUTSIDE, pixels
from tests.outside.plugins import SHIFT
from wearwhere.core import Host, InputError, PluginError


def computed(result):
    return {hook for hook, from_cache in result.stages if not from_cache}


def test_adding_plugins_changes_no_default(host):
    assert host.use == Host().use


def test_changing_the_parser_redoes_the_fit_and_nothing_before_it(tmp_path, hopper):
    host = Host(cache=tmp_path, manifests=[OUTSIDE])
    first = host.run("analyze", photo=hopper)
    again = host.run("analyze", photo=hopper)
    swapped = host.run("analyze", photo=hopper, use={"clothing_labels": "all-top"})
    assert {"find_people", "joints", "clothing_labels", "fit"} <= computed(first)
    assert computed(again) == {"body_model", "rasterise"}
    assert again.details == first.details
    assert computed(swapped) - computed(again) == {"clothing_labels", "fit"}
    assert swapped.plugins["clothing_labels"] == "all-top"
    assert swapped.details["people"][0]["joints_3d"] != first.details["people"][0]["joints_3d"]


def test_a_fitter_from_outside_is_the_one_used(host, hopper, astronaut, dressed):
    (own,) = host.run("analyze", photo=hopper).details["people"]
    (other,) = host.run("analyze", photo=hopper, use={"fit": "shifted"}).details["people"]
    assert other["camera"]["centre"][0] == pytest.approx(own["camera"]["centre"][0] + SHIFT)
    assert other["fit_iou"] < own["fit_iou"] - 0.03
    result = host.run("transfer", source=astronaut, target=hopper, use={"fit": "shifted"})
    assert result.plugins["fit"] == "shifted"
    assert not np.array_equal(result.image, dressed.image)


def test_editing_a_plugins_code_or_settings_redoes_its_stage(tmp_path, monkeypatch, hopper):
    monkeypatch.syspath_prepend(tmp_path)
    code = tmp_path / "edited_parser.py"
    code.write_text("from tests.outside.plugins import clothing_labels\n")

    def parsed_again(label):
        entry = {
            "module": "edited_parser",
            "hooks": ["clothing_labels"],
            "settings": {"label": label},
        }
        manifest = {"version": 1, "plugins": {"mine": entry}, "use": {"clothing_labels": "mine"}}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(manifest))
        result = Host(manifests=[tmp_path / "mine.yaml"]).run("analyze", photo=hopper)
        return {"clothing_labels", "fit"} <= computed(result)

    assert [parsed_again(4), parsed_again(4), parsed_again(5)] == [True, False, True]
    code.write_text(code.read_text() + "# edited\n")
    assert parsed_again(5)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ({"face": "silent"}, "silent answered face with NoneType, not Face"),
        ({"joints": "absent"}, "absent failed to load: ModuleNotFoundError"),
    ],
)
def test_a_broken_choice_is_named_and_nothing_stands_in(host, hopper, use, message):
    with pytest.raises(PluginError, match=message):
        host.run("analyze", photo=hopper, use=use)


def test_one_description_gives_the_call_and_the_command(host, command, astronaut, tmp_path):
    assert np.array_equal(host.run("invert", photo=astronaut).image, ~pixels(astronaut))
    words = ("invert", astronaut, "-o", tmp_path / "out.png", "--manifest", OUTSIDE, "--amount")
    assert command(*words, "0.5")[0] == 0
    assert np.abs(pixels(tmp_path / "out.png") - 127.5).max() <= 1.5
    assert command(*words, "2") == (2, "", "wearwhere: amount must be from 0 to 1, not '2'\n")


def test_plugins_list_shows_the_choice(command):
    status, out, _ = command("plugins", "list", "--json", "--use", "warp_garments=mesh")
    rows = [row for row in json.loads(out)["plugins"] if row["hook"] == "warp_garments"]
    assert status == 0
    assert {row["plugin"]: row["in_use"] for row in rows} == {"pieces": False, "mesh": True}


def test_doctor_names_a_broken_plugin(command):
    assert command("doctor")[0] == 0
    status, out, _ = command("doctor", "--manifest", OUTSIDE)
    assert status == 1
    assert "problem: plugin absent failed to load" in out


@pytest.mark.parametrize("words", [["--help"], ["transfer", "--help"], ["plugins", "list"]])
def test_help_imports_nothing_heavy(words):
    line = [sys.executable, "-X", "importtime", "-m", "wearwhere", *words]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    assert "pluggy" in imported
    assert not imported & {"numpy", "cv2", "numba", "onnxruntime", "PIL", "torch"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("plugins: {}", "lacks 'version'"),
        ("version: 2", "version 2 is unknown"),
        ("version: 1\nplugin: {}", "unknown key 'plugin'"),
        ("version: 1\nplugins: {a: {hooks: [fit]}}", "plugin a lacks 'module'"),
        ("version: 1\nplugins: {a: {module: m, hooks: fit}}", "must be of type list"),
        ("version: 1\nplugins: {a: {module: m, hooks: [fitt]}}", "unknown hook 'fitt'"),
        ("version: 1\nplugins: {a: {module: m, hooks: [fit], models: [x]}}", "unknown model 'x'"),
        ("version: 1\nplugins: {anny: {module: m, hooks: [fit]}}", "already a plugin named anny"),
        ("version: 1\nmodels: {../m: {file: f, sha256: a, wheel: w}}", "must be text of letters"),
        ("version: 1\nmodels: {m: {file: f, sha256: a}}", "either 'huggingface' or 'wheel'"),
        ("version: 1\nuse: {fit: anny}", "no plugin 'anny' serves fit"),
        ("version: 1\nuse: [", "expected node content"),
    ],
)
def test_a_bad_manifest_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=f"bad.yaml: .*{message}"):
        Host(manifests=[tmp_path / "bad.yaml"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_reads_the_same(tmp_path, host, encoding):
    (tmp_path / "m.yaml").write_text(OUTSIDE.read_text(), encoding, newline="\r\n")
    assert Host(manifests=[tmp_path / "m.yaml"]).manifest == host.manifest


def test_a_mangled_manifest_gives_an_input_error_or_a_host(tmp_path):
    random, good, refused = np.random.default_rng(0), OUTSIDE.read_bytes(), 0
    for _ in range(150):
        mangled = bytearray(good)
        for place in random.integers(len(good), size=3):
            mangled[place] = random.choice(list(b":-[]{}&*!#\n\t 1x\xff"))
        (tmp_path / "m.yaml").write_bytes(mangled)
        try:
            Host(manifests=[tmp_path / "m.yaml"])
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 100
