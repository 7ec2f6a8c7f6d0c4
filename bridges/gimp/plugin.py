"""A GIMP procedure for each of the host's operations."""

from __future__ import annotations

import os
import sys
from contextlib import closing
from typing import Any

import gi

for _library, _version in {
    "Gimp": "3.0",
    "GimpUi": "3.0",
    "Gegl": "0.4",
    "Babl": "0.1",
    "Gtk": "3.0",
}.items():
    gi.require_version(_library, _version)

from gi.repository import Gegl, Gimp, GLib, GObject  # noqa: E402

from ..client import BridgeError, operations  # noqa: E402
from ..job import PICTURE_KINDS, Job, label_of  # noqa: E402
from .document import GimpEditor, GimpPicture  # noqa: E402

READ_WRITE = GObject.ParamFlags.READWRITE
UNSET = -1  # for the seed


def _canonical(name: str) -> str:
    return name.replace("_", "-")


def _named(operation: dict[str, Any]) -> str:
    return f"wearwhere-{_canonical(operation['name'])}"


def _arguments_of(operation: dict[str, Any]) -> list[dict[str, Any]]:
    """The edited photo is the procedure's drawable."""
    edited = Job.edited_in(operation)
    return [parameter for parameter in operation["parameters"] if parameter["name"] != edited]


class Wearwhere(Gimp.PlugIn):
    def do_set_i18n(self, _: str) -> bool:
        return False

    def do_init_procedures(self) -> list[str]:
        """Unlike a query, this is asked at every start, so that new plugins' operations appear."""
        return [_named(operation) for operation in operations(refresh=True)]

    def do_create_procedure(self, name: str) -> Any:
        operation = next(each for each in operations() if _named(each) == name)
        procedure = Gimp.ImageProcedure.new(self, name, Gimp.PDBProcType.PLUGIN, _run, operation)
        masks = Gimp.ProcedureSensitivityMask
        procedure.set_sensitivity_mask(
            masks.DRAWABLE | masks.DRAWABLES | masks.NO_DRAWABLES
            if Job.edited_in(operation)
            else masks.ALWAYS
        )
        procedure.set_menu_label(f"{label_of(operation['name'])}…")
        procedure.add_menu_path("<Image>/Filters/wearwhere")
        procedure.set_documentation(operation["summary"], operation["summary"], name)
        for parameter in _arguments_of(operation):
            about = _canonical(parameter["name"]), label_of(parameter["name"]), parameter["help"]
            if parameter["kind"] == "switch":
                procedure.add_boolean_argument(*about, bool(parameter["default"]), READ_WRITE)
            elif parameter["kind"] == "number" and parameter["default"] is not None:
                procedure.add_double_argument(
                    *about, *parameter["limits"], parameter["default"], READ_WRITE
                )
            else:
                procedure.add_string_argument(*about, "", READ_WRITE)
            if parameter["kind"] in PICTURE_KINDS:
                procedure.add_drawable_argument(
                    f"{about[0]}-layer", f"{about[1]} layer", "in place of a file", True, READ_WRITE
                )
        procedure.add_int_argument(
            "seed",
            "Seed",
            "another gives another proposal",
            UNSET,
            GLib.MAXINT32,
            UNSET,
            READ_WRITE,
        )
        return procedure


def _run(
    procedure: Any,
    mode: Any,
    image: Any,
    drawables: list[Any],
    config: Any,
    operation: dict[str, Any],
) -> Any:
    Gegl.init(None)
    interactive = mode != Gimp.RunMode.NONINTERACTIVE
    try:
        active = (
            GimpPicture.of(drawables[0]) if drawables else GimpPicture(image) if image else None
        )
        if active and Job.edited_in(operation):
            active.check_editable()
        with closing(Job(GimpEditor(interactive), operation, active)) as job:
            if interactive:
                from .dialog import GimpDialog

                if not GimpDialog(job).run():
                    return procedure.new_return_values(Gimp.PDBStatusType.CANCEL, None)
            else:
                _run_as_configured(job, config)
    except (BridgeError, OSError) as error:
        return procedure.new_return_values(
            Gimp.PDBStatusType.EXECUTION_ERROR, GLib.Error(str(error))
        )
    return procedure.new_return_values(Gimp.PDBStatusType.SUCCESS, None)


def _run_as_configured(job: Job, config: Any) -> None:
    for parameter in _arguments_of(job.operation):
        name = _canonical(parameter["name"])
        value = config.get_property(name)
        if parameter["kind"] in PICTURE_KINDS:
            layer = config.get_property(f"{name}-layer")
            value = GimpPicture.of(layer) if layer else value and os.path.abspath(value)
        if value not in ("", None, parameter["default"]):
            job.values[parameter["name"]] = value
    if config.get_property("seed") != UNSET:
        job.seed = config.get_property("seed")
    result = job.run()
    job.commit(result)
    for warning in result["warnings"]:
        Gimp.message(warning)


def main() -> None:
    Gimp.main(Wearwhere.__gtype__, sys.argv)
