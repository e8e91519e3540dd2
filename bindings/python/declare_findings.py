#!/usr/bin/env python3
"""Prints warpwave/findings.py: a class for each object in the JSON Schemas of the commands that the package has."""

import json
import textwrap
from pathlib import Path
from typing import Any

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"
# Each with the name of its whole output, where that is an object of its own.
COMMANDS = {"analyze": None, "predict": None, "check": "Verdict", "tune": "Tuning"}
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
HEADER = """\"""The objects of the JSON. Written by declare_findings.py, from the schemas.\"""

from __future__ import annotations

from ._record import Record
"""

Schema = dict[str, Any]


def annotation(schema: Schema, definitions: dict[str, Schema]) -> str:
    """A word is a str, since later releases may add words."""
    if "$ref" in schema:
        name = str(schema["$ref"].rsplit("/", 1)[1])
        return name if "properties" in definitions[name] else annotation(definitions[name], definitions)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(dict.fromkeys(annotation(option, definitions) for option in options))
    if isinstance(schema["type"], list):
        return " | ".join(annotation({**schema, "type": kind}, definitions) for kind in schema["type"])
    if schema["type"] == "array":
        return f"list[{annotation(schema.get('items') or schema['prefixItems'][0], definitions)}]"
    if schema["type"] == "object":
        value = schema.get("additionalProperties") or next(iter(schema["properties"].values()))
        return f"dict[str, {annotation(value, definitions)}]"
    return SCALARS[schema["type"]]


def declaration(name: str, definitions: dict[str, Schema]) -> str:
    lines = [f"class {name}(Record):"]
    for field, schema in definitions[name]["properties"].items():
        lines += textwrap.wrap(schema.get("description", ""), 120, initial_indent="    # ", subsequent_indent="    # ")
        lines.append(f"    {field}: {annotation(schema, definitions)}")
    return "\n".join(lines) + "\n"


def source() -> str:
    definitions: dict[str, Schema] = {}
    for command, name in COMMANDS.items():
        schema = json.loads((SCHEMAS / f"{command}.json").read_text())
        definitions |= schema["$defs"] | ({name: schema} if name else {})
    classes = [declaration(name, definitions) for name in sorted(definitions) if "properties" in definitions[name]]
    return "\n\n".join([HEADER, *classes])


if __name__ == "__main__":
    print(source(), end="")
