"""CustomResourceDefinitions from the pydantic models."""

from typing import Any

from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import GROUP, VERSION, AnyResource, Column

Json = dict[str, Any]

KEPT = {"type", "description", "enum", "format", "pattern", "required", "default"}
BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "maxProperties"}
COMMON_COLUMNS = (
    Column("Outcome", ".status.outcome"),
    Column("Reason", ".status.reason"),
    Column("Age", ".metadata.creationTimestamp", "date"),
    Column("Message", ".status.message", wide=True),
)


def definitions() -> dict[str, Json]:
    """By the stem of each one's file."""
    return {kind.plural: _definition(kind) for kind in KINDS.values()}


def _definition(kind: type[AnyResource]) -> Json:
    schema = kind.model_json_schema()
    parts = {part: structural(schema["properties"][part], schema["$defs"]) for part in ("spec", "status")}
    header = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    root = {"type": "object", "description": schema["description"], "required": ["spec"], "properties": header | parts}
    columns = [
        {"name": column.name, "type": column.type, "jsonPath": column.path, "priority": int(column.wide)}
        for column in (*kind.columns, *COMMON_COLUMNS)
    ]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind.__name__,
                "singular": kind.__name__.lower(),
                "plural": kind.plural,
                "shortNames": [kind.short_name],
                "categories": ["universe"],
            },
            "versions": [
                {
                    "name": VERSION,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": columns,
                    "schema": {"openAPIV3Schema": root},
                }
            ],
        },
    }


def structural(schema: Json, shared: Json) -> Json:
    """The subset of JSON Schema that the API server takes. Anything unknown raises, since it might be pruned."""
    schema = dict(schema)
    if options := schema.pop("anyOf", None):
        (given,) = (option for option in options if option != {"type": "null"})
        return structural(given | schema, shared)
    if reference := schema.pop("$ref", None):
        return structural(shared[reference.rpartition("/")[2]] | schema, shared)
    result: Json = {}
    for keyword, value in schema.items():
        if keyword == "properties":
            result[keyword] = {name: structural(field, shared) for name, field in value.items()}
        elif keyword == "items" or (keyword == "additionalProperties" and isinstance(value, dict)):
            result[keyword] = structural(value, shared)
        elif keyword == "const":
            result["enum"] = [value]
        elif keyword == "title" or value is None or (keyword, value) == ("additionalProperties", False):
            continue
        elif keyword in KEPT | BOUNDS or keyword.startswith("x-kubernetes-"):
            result[keyword] = without_nulls(value)
        else:
            raise ValueError(f"a CRD cannot express {keyword}: {value!r}")
    return result


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value
