"""Checking an operation's arguments, as typed on a command line or given in Python."""

import json
import os
import re
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

import numpy as np

from wearwhere.core.errors import InputError
from wearwhere.core.imaging import Box, Photo, box_holds, intersect_boxes, read_indices, read_photo
from wearwhere.core.imaging.read import read_photos
from wearwhere.core.operation import Document, Kind, Operation, Parameter, Pick


def read_arguments(operation: Operation, given: Mapping[str, object]) -> dict[str, Any]:
    """A value of the right kind for every parameter, or an `InputError`."""
    names = [parameter.name for parameter in operation.parameters]
    for name in given.keys() - set(names):
        raise InputError(f"{operation.name} has no parameter '{name}': it takes {', '.join(names)}")
    values: dict[str, Any] = {}
    for parameter in operation.parameters:
        value = given.get(parameter.name)
        values[parameter.name] = parameter.default if value is None else value
        if values[parameter.name] is None and parameter.required:
            raise InputError(f"{operation.name} needs {parameter.name}: {parameter.help}")
    chosen = [parameter for parameter in operation.parameters if values[parameter.name] is not None]
    photos = [p.name for p in chosen if p.kind in (Kind.PHOTO, Kind.EDITED_PHOTO)]
    # Mistyped options are refused before any photo is decoded; what refers to a photo comes last.
    values |= {
        p.name: _read(p, values[p.name], values)
        for p in chosen
        if not p.of and p.name not in photos
    }
    values |= zip(
        photos, read_photos({f"the {name} image": values[name] for name in photos}), strict=True
    )
    return values | {
        p.name: _read(p, values[p.name], values) for p in chosen if p.of and p.name not in photos
    }


def _read(parameter: Parameter, value: object, earlier: Mapping[str, Any]) -> object:
    match parameter.kind:
        case Kind.PERSON:
            return _pick(parameter, value, earlier[parameter.of])
        case Kind.LABEL_MAP:
            return _label_map(parameter, value, earlier[parameter.of])
        case Kind.BOX:
            return _box(parameter, value, earlier[parameter.of])
        case Kind.PHOTO_OR_JSON:
            return _photo_or_json(parameter, value)
        case Kind.CHOICE:
            return _choice(parameter, str(value).strip())
        case Kind.CHOICES:
            return tuple(_choice(parameter, word) for word in _words(value) or [""])
        case Kind.SWITCH:
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{parameter.name} must be True or False, not {value!r}")
            return bool(value)
        case _:
            low, high = parameter.limits
            numbers = _numbers(value.replace(",", ".") if isinstance(value, str) else value)
            if len(numbers) != 1 or not low <= numbers[0] <= high:
                raise InputError(f"{parameter.name} must be from {low} to {high}, not '{value}'")
            if parameter.kind is Kind.NUMBER:
                return numbers[0]
            if not numbers[0].is_integer():
                raise InputError(f"{parameter.name} must be a whole number, not '{value}'")
            return int(numbers[0])


def _words(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple | Set) else np.ravel(np.asarray(value))
    text = " ".join(map(str, items))
    return re.findall(r"[^\s,;()\[\]]+", text)


def _numbers(value: object) -> list[float]:
    """The finite numbers in `value`, or none if it holds anything else."""
    try:
        numbers = [float(word) for word in _words(value)]
    except ValueError:
        return []
    return numbers if np.isfinite(numbers).all() else []


def _choice(parameter: Parameter, word: str) -> str:
    if word.lower() not in parameter.choices:
        known = ", ".join(parameter.choices)
        raise InputError(f"unknown value '{word}' for {parameter.name}: choose from {known}")
    return word.lower()


def _pick(parameter: Parameter, value: object, photo: Photo) -> Pick:
    size = f"{photo.box[2]}x{photo.box[3]}"
    match _numbers(value):
        case [number] if number.is_integer() and number >= 1:
            return int(number)
        case [x, y]:
            if not box_holds(photo.box, np.array([x, y])):
                raise InputError(f"{photo.name}: the point {x:g},{y:g} is outside it ({size})")
            return (x, y)
        case [_, _, _, _]:
            return intersect_boxes(_box(parameter, value, photo), photo.box)
    raise InputError(
        f"{photo.name}: {parameter.name} must be a number from 1, a point x,y or a box "
        f"x,y,width,height, not '{value}'"
    )


def _box(parameter: Parameter, value: object, photo: Photo) -> Box:
    match _numbers(value):
        case [x, y, width, height]:
            if min(intersect_boxes((x, y, width, height), photo.box)[2:]) < 1:
                size = f"{photo.box[2]}x{photo.box[3]}"
                raise InputError(f"{photo.name}: the box {value} is empty or outside it ({size})")
            return (x, y, width, height)
    raise InputError(f"{parameter.name} must be x,y,width,height in pixels, not '{value}'")


def _photo_or_json(parameter: Parameter, value: object) -> Photo | Document:
    if isinstance(value, Mapping | list | tuple):
        return Document(f"the {parameter.name}", value)
    if isinstance(value, np.ndarray) and value.ndim < 3 and value.shape[-1:] <= (3,):
        return Document(f"the {parameter.name}", value.tolist())
    if isinstance(value, str | os.PathLike) and Path(value).suffix.lower() in (".json", ".txt"):
        try:
            return Document(os.fspath(value), json.loads(Path(value).read_bytes()))
        except OSError as error:
            raise InputError(f"{value}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{value}: not valid JSON ({error})") from error
    return read_photo(value, f"the {parameter.name} image")


def _label_map(parameter: Parameter, value: object, photo: Photo) -> np.ndarray:
    index = read_indices(value, parameter.name, [colour for _, colour in parameter.legend])
    if index.shape != photo.window.shape:
        raise InputError(
            f"{photo.name}: it is {photo.box[2]}x{photo.box[3]}, but {parameter.name} is "
            f"{index.shape[1]}x{index.shape[0]}"
        )
    return index
