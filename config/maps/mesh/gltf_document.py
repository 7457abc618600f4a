"""The parts of a glTF file that say where its triangles are. Materials are never looked at."""

import json
import struct
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ...loading.faults import explain_briefly, quote
from .scene import MeshError

T = TypeVar("T")
Count = Annotated[int, Field(ge=0, lt=1 << 48)]
INSTANCING = "EXT_mesh_gpu_instancing"
# The extensions that are read, and the beginnings of those that cannot change a level's shape.
READABLE_EXTENSIONS = (
    INSTANCING,
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "EXT_texture_",
    "EXT_lights_",
    "MSFT_texture_",
)
GLB_MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
GLB_HEADER, CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
TRIANGLES, STRIP, FAN = 4, 5, 6


def _numbers(count: int) -> Any:
    return Field(None, min_length=count, max_length=count)


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False, defer_build=True)


class Buffer(Part):
    uri: str | None = None


class BufferView(Part):
    buffer: Count
    byte_offset: Count = 0
    byte_length: Count
    byte_stride: Count | None = None


class Accessor(Part):
    buffer_view: Count | None = None
    byte_offset: Count = 0
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    normalized: bool = False
    count: Count
    type: str
    sparse: Any = None


class Primitive(Part):
    attributes: dict[str, Count] = {}
    indices: Count | None = None
    mode: Count = TRIANGLES


class Mesh(Part):
    name: str | None = None
    primitives: list[Primitive] = []


class Instancing(Part):
    attributes: dict[str, Count] = {}


class Extensions(Part):
    instancing: Instancing | None = Field(None, alias=INSTANCING)


class Node(Part):
    name: str | None = None
    children: list[Count] = Field(default_factory=list)
    mesh: Count | None = None
    camera: Any = None
    skin: Any = None
    matrix: list[float] | None = _numbers(16)
    translation: list[float] | None = _numbers(3)
    rotation: list[float] | None = _numbers(4)
    scale: list[float] | None = _numbers(3)
    extras: Any = None
    extensions: Extensions | None = None


class Scene(Part):
    nodes: list[Count] = []


class Skin(Part):
    joints: list[Count] = []


class Document(Part):
    scene: Count = 0
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []


def item(items: list[T], index: int, what: str) -> T:
    if index >= len(items):
        raise MeshError(f"refers to {what}[{index}], but has only {len(items)} of those")
    return items[index]


def _chunks(data: bytes) -> dict[bytes, memoryview]:
    """The first chunk of each type in a GLB file."""
    if len(data) < GLB_HEADER.size:
        raise MeshError("is cut short: it ends within its header")
    _, version, length = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise MeshError(f"is glTF {version}; export it as glTF 2.0")
    if length > len(data):
        raise MeshError(f"is cut short: it has {len(data):,} of its {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    at = GLB_HEADER.size
    while at + CHUNK_HEADER.size <= length and BINARY_CHUNK not in chunks:
        size, kind = CHUNK_HEADER.unpack_from(data, at)
        at += CHUNK_HEADER.size + size
        if at > length:
            raise MeshError("is cut short: a chunk runs past the end of the file")
        if not chunks and kind != JSON_CHUNK:
            break
        chunks.setdefault(kind, memoryview(data)[at - size : at])
    if JSON_CHUNK not in chunks:
        raise MeshError("is damaged: it does not start with a JSON chunk")
    return chunks


def _table(text: bytes) -> dict[str, Any]:
    try:
        table = json.loads(text)
    except json.JSONDecodeError as error:
        cut_short = text.lstrip().startswith(b"{") and not text.rstrip().endswith(b"}")
        problem = "is cut short" if cut_short else "is not glTF"
        raise MeshError(f"{problem}: its JSON is wrong ({error.msg})", error.lineno) from None
    except (ValueError, RecursionError):
        raise MeshError("is not glTF: it is neither a GLB file nor JSON in UTF-8") from None
    if not isinstance(table, dict) or not isinstance(table.get("asset"), dict):
        raise MeshError('is not glTF: it has no "asset"')
    if not (version := str(table["asset"].get("version", "2"))).startswith("2"):
        raise MeshError(f"is glTF {quote(version)}; export it as glTF 2.0")
    return table


def parse(data: bytes) -> tuple[Document, memoryview | None]:
    """Takes glTF or GLB, whatever the file is called. Also returns a GLB file's own buffer."""
    chunks = _chunks(data) if data.startswith(GLB_MAGIC) else {}
    table = _table(bytes(chunks[JSON_CHUNK]).rstrip(b"\0") if chunks else data)
    required = table.get("extensionsRequired")
    for name in required if isinstance(required, list) else ():
        if not str(name).startswith(READABLE_EXTENSIONS):
            raise MeshError(
                f"requires the extension {quote(name)}, which Garrison cannot read; export it"
                " without that (for most, turn compression off)"
            )
    try:
        return Document.model_validate(table), chunks.get(BINARY_CHUNK)
    except ValidationError as error:
        raise MeshError(f"is not valid glTF: {explain_briefly(Document, error)}") from None
