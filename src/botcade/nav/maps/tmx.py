"""Tiled's files as the values of its JSON format, whether they are in that or in XML."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from botcade.core.errors import InputError
from botcade.core.files import parse_json, read_text
from botcade.nav.maps.pieces import FILE_LIMIT

_LAYER_TYPES = {
    "layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer",
    "group": "group",
}  # fmt: skip


def read_values(path: Path) -> Any:
    return parse_values(read_text(path, FILE_LIMIT), path)


def parse_values(text: str, path: Path) -> Any:
    """Numbers from XML stay text."""
    if not text.strip():
        raise InputError(f"{path}: is empty")
    if not text.lstrip().startswith("<"):
        return parse_json(text, path)
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not XML, or cut short ({error})") from None
    if root.tag == "template":
        parts = {"object": _object, "tileset": _tileset}
        return {"type": root.tag} | {it.tag: parts[it.tag](it) for it in root if it.tag in parts}
    if root.tag == "tileset":
        return _tileset(root) | {"type": root.tag}
    tilesets = [_tileset(it) for it in root.iterfind("tileset")]
    return root.attrib | {"type": root.tag, "tilesets": tilesets, "layers": _layers(root)}


def _own(element: ElementTree.Element) -> dict[str, Any]:
    """An element's attributes, properties and image."""
    values: dict[str, Any] = dict(element.attrib)
    values["properties"] = [
        {"value": it.text or ""} | it.attrib for it in element.iterfind("properties/property")
    ]
    if (image := element.find("image")) is not None and "source" in image.attrib:
        sizes = {f"image{side}": image.get(side, 0) for side in ("width", "height")}
        values |= sizes | {"image": image.attrib["source"]}
    return values


def _tileset(element: ElementTree.Element) -> dict[str, Any]:
    tiles = [
        _own(tile) | {"objectgroup": {"objects": list(map(_object, tile.iter("object")))}}
        for tile in element.iterfind("tile")
    ]
    offset = element.find("tileoffset")
    return _own(element) | {"tiles": tiles, "tileoffset": {} if offset is None else offset.attrib}


def _object(element: ElementTree.Element) -> dict[str, Any]:
    values = _own(element)
    for part in element:
        if part.tag in ("polygon", "polyline"):
            pairs = (point.split(",") for point in part.attrib["points"].split())
            values[part.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif part.tag in ("ellipse", "capsule", "point", "text"):
            values[part.tag] = True
    return values


def _layers(parent: ElementTree.Element) -> list[dict[str, Any]]:
    layers = []
    for element in parent:
        if element.tag not in _LAYER_TYPES:
            continue
        layer = _own(element) | {"type": _LAYER_TYPES[element.tag], "layers": _layers(element)}
        layer["objects"] = [_object(it) for it in element.iterfind("object")]
        if (data := element.find("data")) is not None:
            chunks = [it.attrib | {"data": _data(it, data)} for it in data.iterfind("chunk")]
            layer |= data.attrib | {"chunks": chunks, "data": _data(data, data)}
        layers.append(layer)
    return layers


def _data(element: ElementTree.Element, data: ElementTree.Element) -> Any:
    if data.get("encoding"):
        return (element.text or "").strip()
    return [int(tile.get("gid", 0)) for tile in element.iterfind("tile")]
