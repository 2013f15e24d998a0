"""The steps of the method, as async functions that know neither Kubernetes nor the laptop."""
