"""An Avro record, a change to it that is safe, and one that is not."""

import json

from registry import Json


def record(*fields: Json) -> str:
    return json.dumps({"type": "record", "name": "R", "namespace": "n", "fields": [{"name": "a", "type": "int"}, *fields]})


FIRST = record()
SECOND = record({"name": "b", "type": "int", "default": 0})
BREAKING = record({"name": "c", "type": "int"})
