"""The engine as a Kubernetes operator."""
