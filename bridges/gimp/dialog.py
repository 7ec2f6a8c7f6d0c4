"""An operation's dialog, in GTK."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gi.repository import GdkPixbuf, Gimp, GimpUi, GLib, Gtk, Pango

from ..form import PREVIEW, TICK, Form, Read
from ..job import Job, label_of

PREVIEWING, ANOTHER = 1, 2


class GimpDialog(Form):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        GimpUi.init("wearwhere")
        self.applied = False
        self._window = GimpUi.Dialog(
            title=f"wearwhere: {label_of(job.operation['name'])}", use_header_bar=False
        )
        for text, response in (
            ("_Preview", PREVIEWING),
            ("A_nother", ANOTHER),
            ("_Cancel", Gtk.ResponseType.CANCEL),
            ("_Apply", Gtk.ResponseType.OK),
        ):
            self._window.add_button(text, response)
        self._window.set_default_response(Gtk.ResponseType.OK)
        self._window.connect("response", self._respond)
        self._grid, self._rows = Gtk.Grid(row_spacing=6, column_spacing=10), 0
        self._picture, self._bar = (
            Gtk.Image(width_request=PREVIEW, height_request=PREVIEW),
            Gtk.ProgressBar(),
        )
        self._status = Gtk.Label(
            label=job.operation["summary"], wrap=True, xalign=0, max_width_chars=90
        )
        self.add_fields()
        both = Gtk.Box(spacing=12)
        both.pack_start(self._grid, False, False, 0)
        both.pack_start(self._picture, True, True, 0)
        content = self._window.get_content_area()
        content.set_border_width(12)
        content.set_spacing(8)
        for widget in (both, self._bar, self._status):
            content.add(widget)

    def run(self) -> bool:
        """Whether a result was put in."""
        GLib.timeout_add(TICK, self._on_tick)
        self._window.show_all()
        Gtk.main()
        self._window.destroy()
        return self.applied

    def _on_tick(self) -> bool:
        self.tick()
        return True

    def _respond(self, _: Any, response: int) -> None:
        actions = {PREVIEWING: self.preview, ANOTHER: self.another, Gtk.ResponseType.OK: self.apply}
        actions.get(response, Gtk.main_quit)()

    def _add(self, row: tuple[str, str], widget: Any) -> None:
        widget.set_tooltip_text(row[1])
        self._grid.attach(Gtk.Label(label=row[0], xalign=0), 0, self._rows, 1, 1)
        self._grid.attach(widget, 1, self._rows, 1, 1)
        self._rows += 1

    def add_list(
        self,
        row: tuple[str, str],
        titles: list[str],
        index: int,
        add_file: Callable[[str], None] | None,
    ) -> Read:
        box, combo = Gtk.Box(spacing=4), Gtk.ComboBoxText(width_request=240)
        combo.get_cells()[0].set_property("ellipsize", Pango.EllipsizeMode.MIDDLE)
        for title in titles:
            combo.append_text(title)
        combo.set_active(index)
        box.pack_start(combo, True, True, 0)

        def browse(_: Any) -> None:
            chooser = Gtk.FileChooserNative.new(
                row[0], self._window, Gtk.FileChooserAction.OPEN, None, None
            )
            if add_file and chooser.run() == Gtk.ResponseType.ACCEPT:
                add_file(chooser.get_filename())
                combo.append_text(chooser.get_filename())
                combo.set_active(len(combo.get_model()) - 1)

        if add_file:
            box.add(button := Gtk.Button(label="File…"))
            button.connect("clicked", browse)
        self._add(row, box)
        return lambda: combo.get_active()

    def add_ticks(self, row: tuple[str, str], choices: list[str], chosen: list[str]) -> Read:
        grid, ticks = (
            Gtk.Grid(column_spacing=6),
            {c: Gtk.CheckButton(label=c, active=c in chosen) for c in choices},
        )
        for number, tick in enumerate(ticks.values()):
            grid.attach(tick, number % 3, number // 3, 1, 1)
        self._add(row, grid)
        return lambda: [choice for choice, tick in ticks.items() if tick.get_active()]

    def add_number(self, row: tuple[str, str], limits: list[float], value: float) -> Read:
        spin = Gtk.SpinButton.new_with_range(*limits, (limits[1] - limits[0]) / 20)
        spin.set_digits(2)
        spin.set_value(value)
        self._add(row, spin)
        return lambda: spin.get_value()

    def add_text(self, row: tuple[str, str], value: str, hint: str) -> Read:
        self._add(
            row, entry := Gtk.Entry(text=value, placeholder_text=hint, activates_default=True)
        )
        return lambda: entry.get_text().strip()

    def show_status(self, text: str, busy: bool) -> None:
        self._status.set_text(text)
        if busy:
            self._bar.pulse()
        else:
            self._bar.set_fraction(0)

    def show_preview(self, path: str) -> None:
        self._picture.set_from_pixbuf(
            GdkPixbuf.Pixbuf.new_from_file_at_size(path, PREVIEW, PREVIEW)
        )

    def finish(self, warnings: list[str]) -> None:
        self.applied = True
        if warnings:
            Gimp.message("\n".join(warnings))
        Gtk.main_quit()
