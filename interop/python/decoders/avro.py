import base64
import io
import json

import fastavro

from decoders import Source
from registry import Json


def without_logical_types(text: str) -> object:
    return json.loads(text, object_hook=lambda node: {key: value for key, value in node.items() if key != "logicalType"})


def read(data: bytes, writer: object, reader: object = None) -> object:
    stream = io.BytesIO(data)
    value = fastavro.schemaless_reader(stream, writer, reader)
    assert not stream.read(), "bytes are left over"
    return value


def write(schema: object, value: object) -> bytes:
    stream = io.BytesIO()
    fastavro.schemaless_writer(stream, schema, value)
    return stream.getvalue()


def same(written: object, got: object) -> bool:
    match written, got:
        case dict(), dict():
            return all(same(value, got[key]) for key, value in written.items() if key in got)
        case list(), list():
            return len(written) == len(got) and all(map(same, written, got))
        case str(), bytes():
            return written.encode() == got
        case bytes(), str():
            return written == got.encode()
    return written == got


def breaks(writer: Source, reader: Source, witness: Json) -> bool:
    data = base64.b64decode(witness["bytes"])
    bare_writer, bare_reader = without_logical_types(writer.text), without_logical_types(reader.text)
    [stated] = fastavro.json_reader(io.StringIO(json.dumps(witness["value"])), bare_writer)
    assert stated == read(data, bare_writer), "value and bytes differ"
    written = read(data, json.loads(writer.text))
    try:
        # fastavro applies the writer's logical types and Java the reader's: this is Java's way.
        got = read(write(bare_reader, read(data, bare_writer, bare_reader)), json.loads(reader.text))
    except Exception:
        return True
    return not same(written, got)
