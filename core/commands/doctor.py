"""`doctor`. It downloads nothing."""

import platform
from collections.abc import Iterator

from wearwhere.core.commands import Call, NewCommand
from wearwhere.core.errors import InputError, PluginError
from wearwhere.core.host import Host


def describe(command: NewCommand) -> None:
    command("doctor", "Check the installation, the plugins, the models and the bridges.", _doctor)


def _doctor(call: Call) -> int:
    from importlib.metadata import version

    from wearwhere.core.bridging import bridge_problems
    from wearwhere.core.discovery import own_manifest
    from wearwhere.core.networks import devices, use_device

    host = call.host
    print(f"wearwhere {version('wearwhere')}, Python {platform.python_version()}", end=", ")
    print(platform.system(), platform.machine())
    print(
        f"device: {use_device(call.options.device or 'cpu')} (--device takes "
        f"{', '.join(devices())})"
    )
    print(f"your manifest: {own_manifest()}{'' if own_manifest().exists() else ' (none)'}")
    print(f"cache: {host.cache.folder if host.cache else 'off'}")
    problems = [*_plugin_problems(host), *_model_problems(host)]
    for editor, folder, problem in bridge_problems():
        print(f"{editor}: {folder or 'no bridge installed'}")
        problems += [f"{problem}: run wearwhere bridge install {editor}"] if problem else []
    print(
        *(f"problem: {problem}" for problem in problems) if problems else ["No problems."], sep="\n"
    )
    return 1 if problems else 0


def _plugin_problems(host: Host) -> Iterator[str]:
    failures = dict(host.failures)
    for name in host.manifest.plugins:
        try:
            host.registry.load(name)
        except PluginError as error:
            failures[name] = error
    print(
        f"plugins: {len(host.manifest.plugins.keys() - failures)} of "
        f"{len({*host.manifest.plugins, *failures})} load"
    )
    yield from map(str, failures.values())


def _model_problems(host: Host) -> Iterator[str]:
    from wearwhere.core.outputs import check_folder

    print(f"models: {host.models.folder}")
    missing = [name for name in host.manifest.models if not host.models.is_ready(name)]
    for name in host.manifest.models:
        absent = "damaged" if host.models.location(name).exists() else "not here yet"
        print(f"  {name}:", f"{absent}; fetched at first use" if name in missing else "ready")
    try:
        if missing:
            check_folder(host.models.folder)
    except InputError as error:
        yield f"models cannot be stored: {error}"
