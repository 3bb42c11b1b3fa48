import json
import os
from functools import partial
from pathlib import Path

import pytest

from decoders import Source, avro, json_schema, protobuf


def load_cases():
    paths = [Path(__file__).parents[2] / "internal/testcases/beyond.jsonl"]
    if folder := os.environ.get("STEMPEL_CASES"):
        paths += [Path(folder, f"{name}.jsonl") for name in ("avro", "protobuf", "jsonschema")]
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def source(text, imports):
    return Source(text, {file["name"]: file["schema"] for file in imports})


def judge(registry, subject, case, history, candidate):
    def body(schema):
        references = []
        for name, text in schema.imports.items():
            target = f"{subject}-{abs(hash(text))}"
            registry.send("POST", f"/subjects/{target}/versions", {"schemaType": case["type"], "schema": text, "references": references})
            references.append({"name": name, "subject": target, "version": 1})
        return {"schemaType": case["type"], "schema": schema.text, "references": references}

    registry.send("PUT", f"/config/{subject}", {"compatibility": "NONE"})
    versions = {registry.send("POST", f"/subjects/{subject}/versions", body(old))["version"]: old for old in history}
    registry.send("PUT", f"/config/{subject}", {"compatibility": case["level"], "compatibilityPolicy": case.get("policy")})
    return versions, registry.send("POST", f"/compatibility/subjects/{subject}/versions?verbose=true", body(candidate))["findings"]


@pytest.mark.parametrize("schema_type", ["AVRO", "PROTOBUF", "JSON"])
def test_no_witness_is_false(registry, schema_type):
    confirmed, outside_protoc, false = 0, 0, []
    for number, case in enumerate(load_cases()):
        if case["type"] != schema_type:
            continue
        imports = case.get("history_imports") or [[]] * len(case["history"])
        history, candidate = list(map(source, case["history"], imports)), source(case["candidate"], case.get("candidate_imports", []))
        versions, findings = judge(registry, f"case{number}", case, history, candidate)
        for finding in findings:
            if "witness" not in finding:
                continue
            old = versions[finding["version"]]
            writer, reader = (old, candidate) if finding["direction"] == "backward" else (candidate, old)
            breaks = {
                "AVRO": avro.breaks,
                "PROTOBUF": partial(protobuf.breaks, number_reused=finding["rule"].endswith("NUMBER_REUSED")),
                "JSON": json_schema.breaks,
            }[schema_type]
            try:
                assert breaks(writer, reader, finding["witness"]), "it is read with the same values"
                confirmed += 1
            except protobuf.RefusedByProtoc:
                outside_protoc += 1
            except Exception as error:
                false.append(f"{case['id']}: {finding['rule']} {finding['witness']}: {error!r}")
    print(f"{confirmed} confirmed, {outside_protoc} with schemas that protoc refuses")
    assert not false, "\n".join(false)
    assert confirmed > 10 * outside_protoc


def test_a_harmless_message_is_not_confirmed():
    assert not avro.breaks(Source('"int"'), Source('"long"'), {"value": 1, "bytes": "Ag=="})
    assert not json_schema.breaks(Source('{"type":"integer"}'), Source('{"type":"number"}'), {"value": 1})
    wide, narrow = (Source(f'syntax = "proto3"; message M {{ {kind} a = 1; }}') for kind in ("int64", "int32"))
    assert not protobuf.breaks(wide, narrow, {"type": "M", "value": {"a": "1"}, "bytes": "CAE="})
