"""SMPL, on a file generated in its format: the licensed one cannot be had here."""

import pickle
import sys
import types

import numpy as np
import pytest

from wearwhere.core import ModelError
from wearwhere.hooks.bodies import PARENTS
from wearwhere.hooks.people import Joint

VERTICES = 6890
USE = {"body_model": "smpl"}


@pytest.fixture
def smpl_file(host, tmp_path, monkeypatch):
    """Anny, subdivided and renumbered, in SMPL's axes, pickled with a chumpy array as SMPL is."""
    ids = pytest.importorskip("smplx.vertex_ids").vertex_ids["smplh"]
    sparse = pytest.importorskip("scipy.sparse")
    body = host.context().call("body_model")
    old, count = body.surface.triangles, len(body.surface.rest)
    edges, middles = np.unique(
        np.sort(old[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_inverse=True
    )
    (a, b, c), (ab, bc, ca) = old.T, count + middles.reshape(-1, 3).T
    triangles = np.concatenate(
        [np.stack(t, 1) for t in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))]
    )
    made = np.vstack([np.eye(count), np.eye(count)[edges].mean(axis=1)])

    named = {"nose": Joint.NOSE}
    for side in ("LEFT", "RIGHT"):
        small, big = side[0].lower(), side[0]
        names = {f"{small}eye": "EYE", f"{small}ear": "EAR", f"{big}Heel": "HEEL"}
        names |= {f"{big}BigToe": "TOE", f"{big}SmallToe": "TOE"}
        named |= {name: Joint[f"{side}_{joint}"] for name, joint in names.items()}
    places = np.setdiff1d(np.arange(VERTICES), [ids[name] for name in named])[: len(made)]
    blend = np.tile(made[0], (VERTICES, 1))
    blend[places] = made
    blend[[ids[name] for name in named]] = body.keypoints[list(named.values())]

    rest = blend @ body.surface.rest
    regressor = np.zeros((24, VERTICES))
    for joint, place in enumerate(body.joints):
        near = places[np.argsort(np.linalg.norm(rest[places] - place, axis=1))[:80]]
        system = np.vstack([(rest[near] - place).T, np.ones(80)])
        regressor[joint, near] = np.linalg.lstsq(system, [0, 0, 0, 1])[0]

    chumpy = types.ModuleType("chumpy")
    chumpy.Ch = type("Ch", (), {"__module__": "chumpy"})
    shapes = chumpy.Ch()
    shapes.x = (blend @ body.shapes[:10] * (1, -1, -1)).transpose(1, 2, 0)
    model = {
        "v_template": rest * (1, -1, -1) + (0, -0.2, 0.03),
        "shapedirs": shapes,
        "posedirs": np.zeros((VERTICES, 3, 207), np.float32),
        "J_regressor": sparse.csc_matrix(regressor),
        "weights": blend @ body.surface.skinning,
        "kintree_table": np.array([PARENTS, range(24)]),
        "f": places[triangles].astype(np.uint32),
    }
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "chumpy", chumpy)
        (tmp_path / "model.pkl").write_bytes(pickle.dumps(model, protocol=2))
    monkeypatch.setenv("WEARWHERE_SMPL", str(tmp_path / "model.pkl"))
    return tmp_path / "model.pkl"


def test_the_same_fitter_and_transfer_work_on_smpl(host, smpl_file, dressed, photos, capsys):
    result = host.run("transfer", source=photos[0], target=photos[1], use=USE)
    assert len(host.context(USE).call("body_model").surface.rest) == VERTICES
    assert ("fit", False) in result.stages
    fits = [each.details["target_person"]["fit_iou"] for each in (result, dressed)]
    assert fits[0] == pytest.approx(fits[1], abs=0.05)
    shoulders = [each.image[470:590, 10:110].mean(axis=(0, 1)) for each in (result, dressed)]
    assert np.allclose(*shoulders, atol=25)
    assert capsys.readouterr().out == ""


def test_another_file_redoes_the_fit_and_a_wrong_one_is_named(host, smpl_file, hopper):
    host.run("analyze", photo=hopper, use=USE)
    assert ("fit", True) in host.run("analyze", photo=hopper, use=USE).stages
    smpl_file.write_bytes(smpl_file.read_bytes().replace(b"weights", b"weightz"))
    with pytest.raises(ModelError, match="model.pkl is not an SMPL model"):
        host.run("analyze", photo=hopper, use=USE)


def test_a_missing_file_says_where_to_get_one(command, hopper, tmp_path, monkeypatch):
    monkeypatch.setenv("WEARWHERE_SMPL", str(tmp_path / "absent.pkl"))
    status, _, err = command("analyze", hopper, "-o", tmp_path / "o", "--use", "body_model=smpl")
    assert status == 1
    assert "absent.pkl. Register at https://smpl.is.tue.mpg.de" in err
