# docs/cluster.md explains these values, and values.schema.json describes every field.

# The operator's image, as `make push` prints it. An empty tag means the chart's appVersion.
image:
  repository: terminal-universe-operator
  tag: ""
  pullPolicy: IfNotPresent
# The workspace image that `make push` prints. Empty means that sandboxes start from stock ubuntu:24.04.
workspaceImage: ""
# Names of Secrets. Sandboxes use them too, unless sandbox.pod.imagePullSecrets names others.
imagePullSecrets: []

# A Secret whose entries become the operator's environment: keys, and whatever sandbox.network writes as ${NAME}.
# If it holds OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL, then `models` may stay empty.
existingSecret: ""

# Where resources are served and sandboxes run. Empty means the release's namespace.
watchNamespaces: []

# These five become the operator's config file.
models: {}
roles: {}
limits: {}
# The git repositories, or URL prefixes, that Environments may use. docs/corpora.md explains them.
repositories: []
sandbox:
  resources:
    cpus: 2
    memoryMib: 4096
    diskMib: 10240
    gpus: 0
  pod:
    requests:
      cpu: 100m
      memory: 256Mi
  # Also takes proxy, noProxy, caBundle, pipIndex, npmRegistry and aptMirror.
  network:
    # NetworkPolicy egress rules that open the way to a proxy or mirror at a private address.
    egress: []
    # Public address ranges to shut out as well, such as the cluster's own.
    blockedCidrs: []

store:
  # False keeps the store in an emptyDir, which is lost with the pod: for trials only.
  persistent: true
  existingClaim: ""
  size: 100Gi
  # Empty means the cluster's default class.
  storageClassName: ""

crds:
  # One release in a cluster owns the CRDs. Set false in the others.
  install: true

# The operator's own pod. Sandboxes have theirs under sandbox.pod.
resources:
  requests:
    cpu: 250m
    memory: 512Mi
  limits:
    memory: 4Gi
nodeSelector: {}
tolerations: []
podAnnotations: {}
