"""What a stranger does: start a plugin, install it, check it, and get it wrong."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.helpers import OUTSIDE
from wearwhere.core import Host, InputError, PluginError, networks
from wearwhere.core.authoring.checking import Checker
from wearwhere.core.manifest import BUILT_IN


@pytest.fixture(scope="module")
def checker():
    return Checker(Host(cache=False, manifests=[OUTSIDE]))


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Puts a package with an entry point on the path, as pip would."""
    monkeypatch.syspath_prepend(tmp_path)

    def install(name, code, **manifest):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text(code)
        (tmp_path / name / "plugin_manifest.yaml").write_text(
            yaml.safe_dump({"version": 1, "api": 1, **manifest})
        )
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[wearwhere.plugins]\n{name} = {name}\n")

    return install


@pytest.mark.parametrize(
    "plugin",
    [
        p
        for p in yaml.safe_load(BUILT_IN.read_bytes())["plugins"]
        if p not in ("similarity", "recognition")
    ],
)
def test_the_built_ins_keep_their_contracts(checker, plugin):
    findings = list(checker.findings(plugin))
    assert findings
    assert [
        each.problem
        for each in findings
        if each.problem and not (each.skipped and plugin == "smpl")
    ] == []


@pytest.mark.parametrize(
    ("plugin", "problem"),
    [
        ("silent", "with NoneType, not Face"),
        ("absent", "failed to load"),
        ("in-a-crop", "the nose is not at the person's head"),
        ("noisy", "the same inputs gave two answers"),
        ("meddling", "it changed its arguments"),
        ("from-0-to-1", "alpha is float32, not uint8"),
    ],
)
def test_a_broken_contract_is_found(checker, plugin, problem):
    (finding,) = checker.findings(plugin)
    assert problem in finding.problem


def test_the_command_names_the_plugin_that_fails(command):
    status, out, _ = command("plugins", "check", "absent", "anny", "--manifest", OUTSIDE)
    assert status == 1
    assert [line.split()[:2] for line in out.splitlines()] == [["FAILED", "absent"], ["ok", "anny"]]


def test_new_packages_install_and_pass_their_own_tests(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hooks = {"my-op": [], "my-fit": ["--hook", "fit"], "my_metric": ["--hook", "metrics"]}
    for name, hook in hooks.items():
        assert command("plugins", "new", name, *hook)[0] == 0
    assert command("plugins", "new", "my-op")[0] == command("plugins", "new", "../x")[0] == 2
    python, environment = (
        [sys.executable, "-m"],
        os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    subprocess.run(
        [*python, "pip", "install", "-q", "--target", "site", *(f"./{name}" for name in hooks)],
        check=True,
    )
    done = subprocess.run(
        [*python, "pytest", "-q", *hooks], env=environment, capture_output=True, text=True
    )
    assert "3 passed" in done.stdout, done.stdout
    assert "my-op" in subprocess.check_output(
        [*python, "wearwhere", "--help"], env=environment, text=True
    )


def test_installing_a_plugin_changes_no_default_and_imports_nothing(installed, host):
    entry = {"module": "pushy", "hooks": ["fit"]}
    installed(
        "pushy",
        "raise SystemExit",
        plugins={"pushy": entry},
        use={"fit": "pushy"},
        settings={"anny": {"a": 1}},
    )
    now = Host()
    assert "pushy" in now.manifest.providers("fit")
    assert (now.use, now.manifest.plugins["anny"].settings, now.failures) == (host.use, {}, {})


def test_broken_packages_are_named_and_the_host_runs_on(installed, command, hopper, tmp_path):
    offers = "from wearwhere.core import hookimpl\n@hookimpl\ndef operations(): return ['a name']"
    installed("future", "", api=2, plugins={"future": {"module": "future", "hooks": ["fit"]}})
    installed(
        "exploding",
        "1 / 0",
        plugins={"exploding": {"module": "exploding", "hooks": ["operations"]}},
    )
    installed(
        "confused", offers, plugins={"confused": {"module": "confused", "hooks": ["operations"]}}
    )
    status, _, said = command("analyze", hopper, "-o", tmp_path / "found")
    assert status == 0
    for reason in (
        "future was left out",
        "hook API 2",
        "exploding failed to load: ZeroDivisionError",
        "confused answered operations with str",
    ):
        assert reason in said
    with pytest.raises(PluginError, match="hook API 2"):
        Host(use={"fit": "future"})


def test_the_users_own_manifest_chooses_and_configures(tmp_path, monkeypatch):
    (own := tmp_path / "own.yaml").write_text(
        "version: 1\nuse: {matte: colour-line}\nsettings: {anny: {a: 1}}"
    )
    monkeypatch.setenv("WEARWHERE_MANIFEST", str(own))
    assert (Host().use["matte"], Host().manifest.plugins["anny"].settings) == (
        "colour-line",
        {"a": 1},
    )
    own.write_text("version: 1\nuse: {matte: colour-line}\nuse: {fit: gauss-newton}")
    with pytest.raises(InputError, match="'use' is given twice"):
        Host()


def test_a_gpu_is_used_where_the_runtime_has_one(command, monkeypatch):
    monkeypatch.setattr(networks, "_provider", networks.CPU)
    monkeypatch.setattr(networks.onnxruntime, "get_available_providers", lambda: [networks.CPU])
    assert "device: CPUExecutionProvider" in command("doctor", "--device", "auto")[1]
    assert "there is no device 'gpu'" in command("doctor", "--device", "gpu")[2]
    monkeypatch.setattr(
        networks.onnxruntime,
        "get_available_providers",
        lambda: ["CUDAExecutionProvider", networks.CPU],
    )
    assert "device: CUDAExecutionProvider" in command("doctor", "--device", "gpu")[1]


def test_the_list_as_json_has_every_hook(command, host):
    assert {
        row["hook"] for row in json.loads(command("plugins", "list", "--json")[1])["plugins"]
    } > set(host.use)
