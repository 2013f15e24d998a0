"""`tu submit`: the whole chain on the cluster."""

import asyncio
from argparse import Namespace

from terminal_universe.api.kinds import KINDS
from terminal_universe.api.resource import AnyResource, Ref
from terminal_universe.cli.cluster import operator_store
from terminal_universe.cli.corpus import Intake, rows_at
from terminal_universe.cli.inputs import batch_labels, pairing_task, recovered_plan, repositories, sort_inputs, template
from terminal_universe.cli.progress import Progress
from terminal_universe.config.settings import load_settings
from terminal_universe.controller.objects import ClusterObjects, collection_path
from terminal_universe.errors import SetupError
from terminal_universe.export.funnel import Funnel
from terminal_universe.kube.client import ApiError, Kube
from terminal_universe.stages.workers import Workers

POLL_SECONDS = 2


def main(arguments: Namespace) -> int:
    return asyncio.run(_submit(arguments))


async def _submit(arguments: Namespace) -> int:
    progress, spec, workers = Progress(), template(arguments), Workers()
    mappings = repositories(arguments)
    if any("://" not in mapping.url for mapping in mappings):
        raise SetupError("InvalidOptions", "--repository needs a URL here: the operator cannot read this machine")
    async with await Kube.connect() as kube:
        namespace = arguments.namespace or kube.namespace
        objects, submitted = ClusterObjects(kube), set[Ref]()

        async def create(resource: AnyResource) -> None:
            try:
                if (await objects.create(resource)).spec != resource.spec:
                    raise SetupError("NameTaken", "it exists already, with another spec")
                submitted.add(resource.ref)
            except SetupError as error:
                progress.refused(str(resource.ref), error.message)

        async with operator_store(kube, namespace, must_watch=True) as store:
            resources, locations = sort_inputs(arguments.paths, namespace, progress)
            for resource in resources:
                await create(resource)
            intake, funnel = (
                Intake(store, workers, progress, arguments.keep_benchmarks, repositories=mappings),
                Funnel(),
            )
            intake.if_tests = recovered_plan(arguments)
            rows = rows_at(locations, load_settings(arguments.config).limits.trajectory_bytes)
            try:
                async for environment in intake.environments(rows, spec, namespace, batch_labels(arguments)):
                    funnel.count("replay")
                    await create(environment)
            finally:
                workers.close()
        if locations:
            funnel.count_rows(intake.dropped)
            print(funnel)
        if pairing := pairing_task(arguments, namespace):
            await create(pairing)
        if arguments.wait:
            await _follow(kube, submitted, progress)
    return int(progress.faults > 0)


async def _follow(kube: Kube, submitted: set[Ref], progress: Progress) -> None:
    unfinished = submitted
    while unfinished:
        await asyncio.sleep(POLL_SECONDS)
        try:
            family = await _with_descendants(kube, unfinished)
        except ApiError as error:
            if 0 < error.status < 500:
                raise
            progress.say(error.message)
            continue
        for resource in reversed(family):
            progress.changed(resource)
        unfinished = unfinished & {resource.ref for resource in family if not resource.status.outcome}


async def _with_descendants(kube: Kube, roots: set[Ref]) -> list[AnyResource]:
    family: dict[str, AnyResource] = {}
    for namespace in {root.namespace for root in roots}:
        for kind in KINDS.values():  # parents' kinds come first
            listing = await kube.request("GET", collection_path(kind, namespace))
            for resource in map(kind.model_validate, listing["items"]):
                if resource.ref in roots or any(owner.uid in family for owner in resource.metadata.owner_references):
                    family[resource.metadata.uid] = resource
    return list(family.values())
