"""`plugins list`, `check`, `new` and `hooks`."""

import json
from dataclasses import asdict, replace

from wearwhere.core.commands import Call, NewCommand
from wearwhere.core.errors import InputError


def describe(command: NewCommand) -> None:
    actions = {"list": _list, "check": _check, "new": _new, "hooks": _hooks}
    summary = (
        "List the plugins, check them against their hooks, start a new one, or describe the hooks."
    )
    add = command(
        "plugins", summary, lambda call: actions[call.arguments.action](call)
    ).add_argument
    add("action", choices=list(actions))
    add("names", nargs="*", metavar="NAME", help="the new plugin; or those to check (default: all)")
    add("--hook", default="operations", help="the new plugin's hook (default: operations)")
    add("--json", action="store_true", help="print the list or the checks as JSON")


def _list(call: Call) -> int:
    """Every hook's plugins, from the manifests alone."""
    host, as_json = call.host, call.arguments.json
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


def _check(call: Call) -> int:
    from wearwhere.core.authoring.checking import Checker

    host, named = replace(call.options, cache=False).host(), call.arguments.names
    checker, findings = Checker(host), []
    for plugin in named or [*host.manifest.plugins, *host.failures]:
        for finding in checker.findings(plugin):
            # One that was asked for by name has not passed until it has run.
            findings.append(finding := replace(finding, skipped=finding.skipped and not named))
            verdict = "skipped" if finding.skipped else "FAILED" if finding.problem else "ok"
            if not call.arguments.json:
                print(
                    f"{verdict:8}{plugin} ({finding.hook})  {finding.problem}".rstrip(), flush=True
                )
    if call.arguments.json:
        print(json.dumps({"version": 1, "checks": list(map(asdict, findings))}))
    return int(any(finding.problem and not finding.skipped for finding in findings))


def _new(call: Call) -> int:
    from wearwhere.core.authoring.scaffold import new_plugin

    if len(call.arguments.names) != 1:
        raise InputError("plugins new takes one NAME")
    folder = new_plugin(call.host, call.arguments.names[0], call.arguments.hook)
    print(f'Wrote {folder}. Next: cd {folder} && pip install -e ".[test]" && pytest')
    return 0


def _hooks(call: Call) -> int:
    from wearwhere.core.authoring.reference import hook_reference

    print(hook_reference(call.host), end="")
    return 0
