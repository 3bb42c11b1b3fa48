import json
from decimal import Decimal

import jsonschema
from jsonschema.protocols import Validator

from decoders import Source
from registry import Json


def validator(source: Source) -> Validator:
    schema = exact(source.text)
    draft = jsonschema.validators.validator_for(schema, jsonschema.Draft7Validator)
    return draft(schema, format_checker=jsonschema.FormatChecker())


def exact(text: str) -> object:
    """Reads JSON without binary fractions, in which 0.3 is no multiple of 0.1."""
    return json.loads(text, parse_float=Decimal)


def breaks(writer: Source, reader: Source, witness: Json) -> bool:
    value = exact(json.dumps(witness["value"]))
    validator(writer).validate(value)
    return not validator(reader).is_valid(value)
