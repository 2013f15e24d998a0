"""Writes the files that are derived from the pydantic models: the CRDs, the chart's values schema and the reference."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field

from scripts.reference import fields_page
from terminal_universe.api.base import Schema
from terminal_universe.api.crds import definitions
from terminal_universe.config.sandbox import NetworkSettings, SandboxSettings
from terminal_universe.config.settings import Settings

ROOT = Path(__file__).parents[1]
CHART = ROOT / "charts/terminal-universe"
WHOLLY_GENERATED = (ROOT / "crds", CHART / "definitions")
NOTICE = "Written by `make generate`. Do not edit."

NamespaceName = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$")]
Cidr = Annotated[str, Field(pattern=r"^[0-9a-fA-F:.]+/[1-9][0-9]{0,2}$")]


class EgressRule(Schema):
    # Kubernetes reads an absent or empty `to` as everywhere.
    to: Annotated[list[dict[str, Any]], Field(min_length=1)]
    ports: list[dict[str, Any]] = Field(default=[])


class NetworkValues(NetworkSettings):
    """Given to every sandbox that has a network. `${NAME}` in a URL is filled from existingSecret."""

    egress: list[EgressRule] = Field(default=[])
    """NetworkPolicy egress rules that open the way to a proxy or mirror at a private address."""
    blocked_cidrs: list[Cidr] = Field(default=[])
    """Public address ranges to shut out as well, such as the cluster's own."""


class SandboxValues(SandboxSettings):
    launcher: Literal["pod"] = "pod"
    network: NetworkValues = NetworkValues()


class ImageValues(Schema):
    repository: Annotated[str, Field(min_length=1)]
    tag: str
    """Empty means the chart's appVersion."""
    pull_policy: Literal["Always", "IfNotPresent", "Never"]


class StoreValues(Schema):
    persistent: bool
    """False keeps the store in an emptyDir, which is lost with the pod."""
    existing_claim: str
    """A PersistentVolumeClaim to use instead of the chart's own."""
    size: str
    storage_class_name: str
    """Empty means the cluster's default class."""


class CrdValues(Schema):
    install: bool
    """One release in a cluster owns the CRDs. Set false in the others."""


class Values(Settings):
    """The chart's values. Their defaults are in values.yaml."""

    image: ImageValues
    workspace_image: str
    """The project's workspace image: the default of both sandbox.image and sandbox.runnerImage."""
    image_pull_secrets: list[str]
    existing_secret: str
    """A Secret whose entries become the operator's environment."""
    watch_namespaces: set[NamespaceName]
    """Empty means the release's namespace."""
    sandbox: SandboxValues
    store: StoreValues
    crds: CrdValues
    resources: dict[str, Any] = Field(default={})
    node_selector: dict[str, str] = Field(default={})
    tolerations: list[dict[str, Any]] = Field(default=[])
    pod_annotations: dict[str, str] = Field(default={})
    global_: dict[str, Any] = Field(default={}, alias="global")
    """Helm adds this to a chart that another includes."""


def generated_files() -> dict[Path, str]:
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "$comment": NOTICE, **Values.model_json_schema()}
    files = {
        CHART / "values.schema.json": json.dumps(schema, indent=2) + "\n",
        ROOT / "docs/fields.md": fields_page(NOTICE),
    }
    for stem, crd in definitions().items():
        files[ROOT / f"crds/{stem}.yaml"] = _yaml(crd)
        # Deleting a CRD deletes every resource of its kind, so an uninstall must leave it.
        annotations = crd["metadata"].get("annotations", {}) | {"helm.sh/resource-policy": "keep"}
        kept = crd | {"metadata": crd["metadata"] | {"annotations": annotations}}
        files[CHART / f"definitions/{stem}.yaml"] = _yaml(kept)
    return files


def _yaml(document: dict[str, Any]) -> str:
    without_anchors = json.loads(json.dumps(document))
    return f"# {NOTICE}\n{yaml.safe_dump(without_anchors, sort_keys=False, width=120)}"


def main() -> None:
    files = generated_files()
    for folder in WHOLLY_GENERATED:
        folder.mkdir(exist_ok=True)
        for path in set(folder.iterdir()) - files.keys():
            path.unlink()
    for path, text in files.items():
        path.write_text(text)


if __name__ == "__main__":
    main()
