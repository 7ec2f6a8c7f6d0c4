import json
import subprocess
import sys

import numpy as np
from PIL import Image

from wearwhere.core import Host


def test_it_keeps_its_contract(check_plugin):
    check_plugin("recolour")


def test_it_is_in_python_the_command_the_rpc_and_batch(tmp_path):
    host = Host()
    photo = str(host.models.path("astronaut"))
    green = host.run("recolour", photo=photo, hue=120).image
    red, most, blue = green[330:380, 60:110].mean(axis=(0, 1))
    assert most > 1.5 * max(red, blue)
    assert np.array_equal(green[:120], np.asarray(Image.open(photo))[:120])

    def wearwhere(*words, given=None):
        subprocess.run(
            [sys.executable, "-m", "wearwhere", *words],
            cwd=tmp_path,
            input=given,
            text=True,
            check=True,
        )

    wearwhere("recolour", photo, "--hue", "120", "-o", "command.png")
    params = {
        "operation": "recolour",
        "arguments": {"photo": photo, "hue": 120},
        "output": "rpc.png",
    }
    wearwhere(
        "serve", given=json.dumps({"jsonrpc": "2.0", "id": 1, "method": "run", "params": params})
    )
    (tmp_path / "jobs.csv").write_text(
        f"operation,photo,hue,output\nrecolour,{photo},120,batch.png\n"
    )
    wearwhere("batch", "jobs.csv")
    for door in ("command", "rpc", "batch"):
        assert np.array_equal(Image.open(tmp_path / f"{door}.png"), green)
