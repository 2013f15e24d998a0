"""Every Prometheus metric. Label values come from bounded sets: stages, reasons, modes and configured models."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

SECONDS = (0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 14400)

STAGE_OUTCOMES = Counter(
    "tu_stage_outcomes",
    "Stages that ended, over the store's whole life. Outcomes: Completed, Passed, Failed, Rejected, Errored.",
    ["stage", "outcome", "reason"],
    registry=REGISTRY,
)
ROLLOUTS = Counter(
    "tu_rollouts",
    "Rollouts that ended, over the store's whole life. Completed ones had no verifier.",
    ["mode", "model", "outcome"],
    registry=REGISTRY,
)
PASS_RATE = Gauge(
    "tu_pass_rate", "Passed over passed and failed rollouts. Errors do not count.", ["mode", "model"], registry=REGISTRY
)
STAGE_SECONDS = Histogram(
    "tu_stage_duration_seconds",
    "From a stage's leaving the queue to its ending.",
    ["stage"],
    buckets=SECONDS,
    registry=REGISTRY,
)
STAGE_RETRIES = Counter(
    "tu_stage_retries", "Stages started again after an infrastructure error.", ["stage", "reason"], registry=REGISTRY
)
QUEUE_DEPTH = Gauge("tu_queue_depth", "Stages waiting for their turn.", ["stage"], registry=REGISTRY)
STAGES_RUNNING = Gauge("tu_stages_running", "Stages at work.", ["stage"], registry=REGISTRY)
TOKENS = Counter(
    "tu_tokens", "Tokens as the endpoint counted them. Types: prompt, completion.", ["model", "type"], registry=REGISTRY
)
MODEL_REQUESTS = Counter(
    "tu_model_requests", "Requests to endpoints. Results: ok, retried, refused.", ["model", "result"], registry=REGISTRY
)
MODEL_SECONDS = Histogram(
    "tu_model_request_duration_seconds", "Answered requests.", ["model"], buckets=SECONDS, registry=REGISTRY
)
MODEL_QUEUE_DEPTH = Gauge(
    "tu_model_queue_depth", "Requests waiting for the endpoint's limiter.", ["model"], registry=REGISTRY
)
PODS = Gauge("tu_pods", "Sandbox pods, by Kubernetes phase.", ["phase"], registry=REGISTRY)
SANDBOX_START_SECONDS = Histogram(
    "tu_sandbox_start_duration_seconds", "From asking for a sandbox to having it.", buckets=SECONDS, registry=REGISTRY
)
