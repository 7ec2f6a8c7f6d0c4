"""`plugins new`: a package that installs, and passes its tests, as it is written."""

import inspect
import keyword
import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from wearwhere.core.errors import InputError
from wearwhere.core.host import Host
from wearwhere.core.manifest import API
from wearwhere.core.outputs import save_files

TEMPLATES = Path(__file__).parent / "templates"


def new_plugin(host: Host, name: str, hook: str) -> Path:
    package, folder = name.lower().replace("-", "_"), Path(name)
    if not re.fullmatch(r"[A-Za-z]([\w-]*[A-Za-z\d])?", name, re.ASCII) or keyword.iskeyword(
        package
    ):
        raise InputError(
            f"'{name}' cannot name a package: use letters, digits and '-', from a letter"
        )
    if hook not in (hooks := [*host.use, "operations", "metrics"]):
        raise InputError(f"unknown hook '{hook}': choose from {', '.join(hooks)}")
    if folder.exists():
        raise InputError(f"{folder}: this exists already")
    if name in (*host.manifest.plugins, *host.operations) or find_spec(package):
        raise InputError(f"'{name}' is taken, by a plugin, an operation or a Python module")
    values = {"name": name, "package": package, "hook": hook, "api": API}
    if hook in host.use:
        spec = host.registry.contract(hook).spec
        names = [each for each in inspect.signature(spec).parameters if each != "context"]
        values |= {
            "default": host.manifest.defaults[hook],
            "about": (inspect.getdoc(spec) or "").replace("\n", "\n    ").replace("    \n", "\n"),
            "arguments": ", ".join(["context", *names]),
            "passed": "".join(f"        {each}={each},\n" for each in names),
        }
    layout = {
        "pyproject.toml": "pyproject",
        "README.md": "readme",
        f"src/{package}/plugin_manifest.yaml": "manifest",
        f"src/{package}/plugin.py": "stage" if hook in host.use else hook,
        f"tests/test_{package}.py": "test",
    }
    files = {
        file: Template((TEMPLATES / f"{template}.txt").read_text("utf-8"))
        .substitute(values)
        .encode()
        for file, template in layout.items()
    }
    save_files(folder, {**files, f"src/{package}/__init__.py": b""}, [])
    return folder
