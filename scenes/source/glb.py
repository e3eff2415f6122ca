#!/usr/bin/env python3
"""Just enough of a binary glTF writer for make-models. Run alone, it does nothing."""
import json
import math
import struct
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Point = Sequence[float]
Json = dict[str, Any]


def minus(a: Point, b: Point) -> Point:
    return [x - y for x, y in zip(a, b)]


def unit(a: Point) -> Point:
    return [x / math.hypot(*a) for x in a]


def cross(a: Point, b: Point) -> Point:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def png(side: int, colour: Callable[[float, float], Point]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = [[round(part) for x in range(side) for part in colour(x / side, y / side)] for y in range(side)]
    header = chunk(b"IHDR" + struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0))
    data = chunk(b"IDAT" + zlib.compress(b"".join(bytes([0, *row]) for row in rows), 9))
    return b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND")


class Glb:
    def __init__(self) -> None:
        self.document: Json = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, kind: str, item: Any) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def view(self, data: bytes) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data + bytes(-len(data) % 4)
        return view

    def accessor(self, items: Sequence[Point], code: str = "f") -> int:
        width = len(items[0])
        data = b"".join(struct.pack(f"<{width}{code}", *item) for item in items)
        columns = list(zip(*struct.iter_unpack(f"<{width}{code}", data)))
        return self.add("accessors", {
            "bufferView": self.view(data), "componentType": 5126 if code == "f" else 5123,
            "count": len(items), "type": f"VEC{width}" if width > 1 else "SCALAR",
            "min": [min(column) for column in columns], "max": [max(column) for column in columns]})

    def extension(self, name: str, properties: Json) -> Json:
        if name not in self.document.get("extensionsUsed", []):
            self.add("extensionsUsed", name)
        return {name: properties}

    def material(self, colour: Point, roughness: float, metallic: float = 0, image: bytes = b"",
                 **more: Any) -> int:
        surface = {"baseColorFactor": [*colour, 1], "roughnessFactor": roughness, "metallicFactor": metallic}
        if image:
            source = self.add("images", {"bufferView": self.view(image), "mimeType": "image/png"})
            surface["baseColorTexture"] = {"index": self.add("textures", {"source": source})}
        return self.add("materials", {"pbrMetallicRoughness": surface, "doubleSided": True, **more})

    def glass(self, colour: Point, roughness: float = 0) -> int:
        solid = self.extension("KHR_materials_volume", {"thicknessFactor": 1})
        clear = self.extension("KHR_materials_transmission", {"transmissionFactor": 1})
        return self.material(colour, roughness, extensions=solid | clear)

    def extended(self, colour: Point, roughness: float, metallic: float = 0, image: bytes = b"",
                 **extensions: Json) -> int:
        """Each keyword names a KHR_materials extension."""
        used: Json = {}
        for name, properties in extensions.items():
            used |= self.extension(f"KHR_materials_{name}", properties)
        return self.material(colour, roughness, metallic, image, extensions=used)

    def faces(self, polygons: Sequence[Sequence[Point]]) -> Json:
        """Flat, convex and anticlockwise."""
        corners = [corner for first, *rest in polygons for pair in zip(rest, rest[1:])
                   for corner in (first, *pair)]
        return {"attributes": {"POSITION": self.accessor(corners)}}

    def lamp(self, colour: Point, strength: float) -> int:
        bright = self.extension("KHR_materials_emissive_strength", {"emissiveStrength": strength})
        return self.material([0, 0, 0], 1, emissiveFactor=colour, extensions=bright)

    def surface(self, at: Callable[[float, float], Point], across: int, down: int) -> Json:
        """The geometry of at(u, v) over the unit square, facing along d/du x d/dv."""
        def normal(u: float, v: float) -> Point:
            step = 1e-4
            v = min(max(v, 2 * step), 1 - 2 * step)
            along_u = minus(at(u + step, v), at(u - step, v))
            return unit(cross(along_u, minus(at(u, v + step), at(u, v - step))))

        grid = [(i / across, j / down) for j in range(down + 1) for i in range(across + 1)]
        corners = [[j * (across + 1) + i + offset] for j in range(down) for i in range(across)
                   for offset in (0, 1, across + 2, 0, across + 2, across + 1)]
        attributes = {"POSITION": [at(*uv) for uv in grid], "NORMAL": [normal(*uv) for uv in grid]}
        if across == 1:  # Only flat sheets are textured.
            attributes["TEXCOORD_0"] = list(grid)
        return {"attributes": {name: self.accessor(values) for name, values in attributes.items()},
                "indices": self.accessor(corners, "H")}

    def place(self, geometry: Json, material: int, at: Point, scale: Point = (1, 1, 1),
              axis: Point = (0, 1, 0), degrees: float = 0) -> None:
        mesh = {"primitives": [{**geometry, "material": material}]}
        meshes = self.document.get("meshes", [])
        half = math.radians(degrees) / 2
        self.add("nodes", {"mesh": meshes.index(mesh) if mesh in meshes else self.add("meshes", mesh),
                           "translation": at, "scale": scale,
                           "rotation": [*(part * math.sin(half) for part in unit(axis)), math.cos(half)]})

    def camera(self, eye: Point, target: Point, degrees: float) -> None:
        back = unit(minus(eye, target))
        right = unit(cross((0, 1, 0), back))
        lens = {"type": "perspective", "perspective": {"yfov": math.radians(degrees), "znear": 0.01}}
        self.add("nodes", {"camera": self.add("cameras", lens),
                           "matrix": [*right, 0, *cross(back, right), 0, *back, 0, *eye, 1]})

    def write(self, path: Path) -> None:
        self.document["scene"] = self.add("scenes", {"nodes": list(range(len(self.document["nodes"])))})
        self.add("buffers", {"byteLength": len(self.data)})
        text = json.dumps(self.document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = b"".join(struct.pack("<I4s", len(body), name) + body
                          for name, body in ((b"JSON", text), (b"BIN", self.data)))
        path.write_bytes(struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks)
