"""Reads the manifests that kubectl takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from terminal_universe.api.crds import without_nulls
from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import GROUP, AnyResource
from terminal_universe.api.validation import explain
from terminal_universe.errors import Rejection

SUFFIXES = (".yaml", ".yml")
MANIFEST_BYTES = 64 * 2**20


def read_manifest(path: Path, namespace: str) -> Iterator[AnyResource | Rejection]:
    """Our resources in the file. Others, such as a Secret, are of no concern here."""
    try:
        if path.stat().st_size > MANIFEST_BYTES:
            yield Rejection("TooLarge", f"a manifest may have at most {MANIFEST_BYTES // 2**20} MiB")
            return
        with path.open("rb") as file:
            for document in yaml.load_all(file, yaml.CSafeLoader):
                is_list = isinstance(document, dict) and isinstance(document.get("items"), list)
                for item in document["items"] if is_list else [document]:
                    if isinstance(item, dict) and str(item.get("apiVersion")).startswith(GROUP):
                        yield _resource(item, namespace)
    except OSError as error:
        yield Rejection("Unreadable", str(error.strerror))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        yield Rejection("InvalidManifest", f"not valid YAML: {error}")


def _resource(document: dict[str, Any], namespace: str) -> AnyResource | Rejection:
    kind = KINDS.get(str(document.get("kind")))
    if not kind:
        return Rejection("InvalidManifest", f"there is no kind {document.get('kind')}. There are: {', '.join(KINDS)}")
    try:
        resource = kind.model_validate(without_nulls(document) | {"status": {}}, by_name=False, strict=True)
    except ValidationError as error:
        return Rejection("InvalidManifest", f"not a valid {kind.__name__}: {explain(error)}")
    if "namespace" not in resource.metadata.model_fields_set:
        resource.metadata.namespace = namespace
    return resource
