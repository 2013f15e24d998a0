"""The test runner. `bundle`, `image` and `program` run on our side; the other modules are sent into the sandbox."""
