"""`plugins list` and `doctor`."""

import json
import platform

from wearwhere.core.errors import InputError, PluginError
from wearwhere.core.host import Host


def list_plugins(host: Host, as_json: bool) -> int:
    """Print every hook's plugins, from the manifests alone."""
    manifest = host.manifest
    rows = [
        (hook, name, host.use.get(hook, name) == name, manifest.plugins[name].about)
        for hook in (*host.use, *manifest.shared_hooks)
        for name in manifest.providers(hook)
    ]
    if as_json:
        keys = ("hook", "plugin", "in_use", "about")
        listed = [dict(zip(keys, row, strict=True)) for row in rows]
        print(json.dumps({"version": 1, "plugins": listed}))
        return 0
    hook_width, name_width = (max(len(str(row[n])) for row in rows) for n in (0, 1))
    for hook, name, in_use, about in rows:
        print(f"{hook:{hook_width}}  {'*' if in_use else ' '} {name:{name_width}}  {about}")
    print("\n* in use. Choose another with --use HOOK=PLUGIN.")
    return 0


def doctor(host: Host) -> int:
    """Import every plugin and check every model. Downloads nothing. 1 if something is broken."""
    from importlib.metadata import version

    from wearwhere.core.outputs import check_folder

    print(f"wearwhere {version('wearwhere')}, Python {platform.python_version()}", end=", ")
    print(platform.system(), platform.machine())
    problems = []
    for name in host.manifest.plugins:
        try:
            host.registry.load(name)
        except PluginError as error:
            problems.append(str(error))
    count = len(host.manifest.plugins)
    print(f"plugins: {count - len(problems)} of {count} load")
    print(f"cache: {host.cache.folder if host.cache else 'off'}")
    print(f"models: {host.models.folder}")
    missing = [name for name in host.manifest.models if not host.models.is_ready(name)]
    for name in host.manifest.models:
        absent = "damaged" if host.models.location(name).exists() else "not here yet"
        print(f"  {name}:", f"{absent}; fetched at first use" if name in missing else "ready")
    try:
        if missing:
            check_folder(host.models.folder)
    except InputError as error:
        problems.append(f"models cannot be stored: {error}")
    print(
        *(f"problem: {problem}" for problem in problems) if problems else ["No problems."], sep="\n"
    )
    return 1 if problems else 0
