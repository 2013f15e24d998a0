import pytest

from tests.support import greeter
from tests.support.endpoint import endpoint
from tests.support.local import universe


@pytest.fixture
def server():
    with endpoint(greeter.script()) as server:
        yield server


@pytest.fixture
async def run(tmp_path, server):
    """Applies the greeter's Environment with these changes to its spec and to the roles' scripts."""
    async with universe(tmp_path / "store", server) as local:

        async def run(spec=None, **roles):
            server.script = greeter.script(**roles)
            return await local.apply(greeter.environment(**spec or {}))

        run.server, run.local = server, local
        yield run
