"""`serve` and `bridge`."""

from pathlib import Path

from wearwhere.core.commands import Call, NewCommand


def describe(command: NewCommand) -> None:
    add = command("serve", "Answer JSON-RPC 2.0 on standard input and output.", _serve).add_argument
    add(
        "--bridge",
        type=Path,
        metavar="RECORD",
        help="serve the editor that has this record instead",
    )
    add = command(
        "bridge", "Put wearwhere into GIMP's or Krita's menus, or take it out.", _bridge
    ).add_argument
    add("action", choices=["install", "uninstall"])
    add("editor", choices=["gimp", "krita"], type=str.lower)
    add("--to", type=Path, metavar="DIR", help="the editor's folder of plugins, if it is not found")


def _serve(call: Call) -> int:
    from wearwhere.core.rpc.transports import serve_bridge, serve_streams

    if call.arguments.bridge:
        return serve_bridge(call.options, call.arguments.bridge)
    return serve_streams(call.options)


def _bridge(call: Call) -> int:
    from wearwhere.core.bridging import install, uninstall

    editor, to = call.arguments.editor, call.arguments.to
    if call.arguments.action == "uninstall":
        print(
            *(
                [f"Removed {folder}" for folder in uninstall(editor, to)]
                or ["It was not installed."]
            ),
            sep="\n",
        )
        return 0
    print(
        *(f"Installed {folder}" for folder in install(editor, to, call.options, call.host)),
        sep="\n",
    )
    print(
        {
            "gimp": "Restart GIMP: see Filters > wearwhere.",
            "krita": "Restart Krita: see Tools > wearwhere.",
        }[editor]
    )
    return 0
