"""The installed operator, as a user meets it."""

import json
import time
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families

from tests.support import helm
from tests.support.endpoint import endpoint
from tests.support.local import model_variables, tu
from tests.support.needs import CommandError

SANDBOXES = "--selector=app.kubernetes.io/name=terminal-universe-sandbox"


class Installed:
    def __init__(self, cluster, namespace, release, server):
        self.cluster, self.namespace, self.release, self.server = cluster, namespace, release, server

    def kubectl(self, *arguments, input=None):
        return self.cluster.kubectl("--namespace", self.namespace, *arguments, input=input)

    def apply(self, manifest):
        self.kubectl("apply", "--filename=-", input=json.dumps(manifest))

    def items(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))["items"]

    def sandboxes(self):
        return [pod for pod in self.items("pods", SANDBOXES) if "deletionTimestamp" not in pod["metadata"]]

    def finished(self, resource):
        """Its status, once it has finished."""
        try:
            self.kubectl("wait", "--for=condition=Finished", resource, "--timeout=600s")
        except CommandError as error:
            error.add_note(self.kubectl("get", "universe,pods", "--output=wide") + self.release.logs()[-5000:])
            raise
        return json.loads(self.kubectl("get", resource, "--output=json"))["status"]

    def tu(self, *arguments):
        return tu(*arguments, "--namespace", self.namespace, env={"KUBECONFIG": self.cluster.kubeconfig})

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        samples = (
            sample for family in text_string_to_metric_families(self.release.metrics()) for sample in family.samples
        )
        return sum(
            sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
        )


@contextmanager
def installed(cluster, images, script, values=None, remember=True, **variables):
    with cluster.namespace() as namespace, endpoint(script, cluster.host_address, remember) as server:
        release = helm.install(cluster, images, namespace, values or {}, model_variables(server, **variables))
        yield Installed(cluster, namespace, release, server)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.3)
    return found
