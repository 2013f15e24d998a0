"""The reference pages, from the models' own descriptions."""

import json
from collections.abc import Iterator
from typing import Any

from terminal_universe.api.crds import definitions
from terminal_universe.api.resource import Spec, Status

Json = dict[str, Any]

HEADER = "| Field | Type | Default | Meaning |\n|---|---|---|---|"
COMMON: dict[str, type[Spec | Status]] = {"spec": Spec, "status": Status}


def fields_page(notice: str) -> str:
    roots = {
        crd["spec"]["names"]["kind"]: crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        for crd in definitions().values()
    }
    shared = {f"{part}.{field.alias}" for part, model in COMMON.items() for field in model.model_fields.values()}

    def table(root: Json, common: bool) -> str:
        rows = (row for part in COMMON for row in _rows(root["properties"][part], part))
        return "\n".join([HEADER, *(row for path, row in rows if (_top(path) in shared) == common)])

    parts = [f"<!-- {notice} -->\n# Fields", "[The kinds](kinds.md) says how to use them."]
    parts += ["## Every kind", table(roots["Environment"], common=True)]
    for kind, root in roots.items():
        parts += [f"## {kind}", root["description"], table(root, common=False)]
    return "\n\n".join(parts) + "\n"


def _top(path: str) -> str:
    return ".".join(path.replace("[]", "").split(".")[:2])


def _rows(schema: Json, prefix: str) -> Iterator[tuple[str, str]]:
    for name, field in schema.get("properties", {}).items():
        path, item = f"{prefix}.{name}", field.get("items", field)
        kind = ", ".join(f"`{value}`" for value in item["enum"]) if "enum" in item else item["type"]
        default = "required" if name in schema.get("required", ()) and prefix.startswith("spec") else ""
        if "default" in field and "properties" not in item:
            default = f"`{json.dumps(field['default'])}`"
        meaning = " ".join(field["description"].split())
        yield path, f"| `{path}` | {'list of ' * (item is not field)}{kind} | {default} | {meaning} |"
        if path == "spec.tasks":  # its entries are a SynthesisTask's spec, which has its own table
            continue
        yield from _rows(item, path + "[]" * (item is not field))
