"""Environments on real repositories: who may fetch what, and what completion may do."""

import base64

import pytest
from pydantic import ValidationError

from terminal_universe.api.environment import RepositorySource
from tests.support import greeter, shop
from tests.support.endpoint import call, endpoint, in_order, say
from tests.support.installed import installed
from tests.support.local import ending, universe

SPELLINGS = (shop.TOKEN, base64.b64encode(f"x-access-token:{shop.TOKEN}".encode()).decode())


def environment(url, name="shop", tasks=()):
    source = {"trajectories": [{"inline": shop.session().text}], "repository": {"url": url}}
    return greeter.environment(name, source=source, seedFilter={"minFiles": 4, "minLines": 10}, tasks=list(tasks))


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_TOKEN", shop.TOKEN)
    with shop.private_server(tmp_path / "git") as server:
        server.start = shop.repository(tmp_path / "git/team/shop")
        server.allowed = [{"url": f"{server.url}/team/", "tokenEnv": "GIT_TOKEN"}]
        yield server


@pytest.mark.parametrize(
    "url",
    [
        *("/data/store", "file:///data/store", "ext::true", "http://me:secret@127.0.0.1/team/shop"),
        *("http://127.0.0.1/team/../other", "http://127.0.0.1/team/%2e%2e/other", "http://127.0.0.1/team/shop?x"),
    ],
)
def test_a_resource_can_name_only_a_plain_url(url):
    with pytest.raises(ValidationError):
        RepositorySource(url=url)


async def test_a_private_repository_is_fetched_and_completion_may_only_install(tmp_path, host):
    steps = [
        call("Bash", command="ls -A; echo >>README.md; rm shop/__init__.py; chmod +x shop/cart.py"),
        greeter.SUBMIT,
        call("Bash", command="echo '# Shop' >README.md; touch shop/__init__.py /opt/dep; chmod -x shop/cart.py"),
        greeter.SUBMIT,
    ]
    with endpoint(greeter.script(complete=in_order(*steps))) as server:
        async with universe(tmp_path / "store", server, repositories=host.allowed) as local:
            made = await local.apply(environment(f"{host.url}/team/shop"))
            host.requests.clear()
            pinned = environment(f"{host.url}/team/shop", "again")
            pinned["spec"]["source"]["repository"]["commit"] = host.start
            assert (await local.apply(pinned)).status.commit == host.start
    assert (ending(made), made.status.commit, host.requests) == (("Completed", "TasksFinished"), host.start, [])
    _, listed, refused, _ = (asked.last for asked in server.of("complete")[:4])
    assert listed.split() == ["README.md", "shop", "tests"]
    assert refused.count("is the project's own") == 3
    assert "(rebuilt)" not in server.of("judge")[0].last
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(spelling.encode() in kept for spelling in SPELLINGS)


async def test_only_what_the_settings_allow_is_fetched_and_each_refusal_names_its_cause(tmp_path, host):
    allowed = [*host.allowed, {"url": f"{host.url}/open/shop"}]
    with endpoint(greeter.script()) as server:
        async with universe(tmp_path / "store", server, repositories=allowed, limits={"repositoryBytes": 100}) as local:

            async def refusal(path):
                made = await local.apply(environment(f"{host.url}/{path}", path.replace("/", "-")))
                assert made.status.outcome == "Errored"
                return made.status.message

            assert "not among the `repositories`" in await refusal("teammate/shop")
            assert "not among the `repositories`" in await refusal("open/shop2")
            assert not host.requests
            assert "is it private?" in await refusal("open/shop")
            assert "302" in await refusal("team/moved")
            assert "not found" in await refusal("team/absent")
            assert "larger than limits.repositoryBytes" in await refusal("team/shop")
    assert not [path for path in host.requests if "elsewhere" in path]


def test_on_the_cluster_a_submitted_session_becomes_a_recovered_task_in_its_repository(tmp_path, cluster, images):
    start = shop.repository(tmp_path / "git/team/shop")
    (tmp_path / "session.jsonl").write_text(shop.session().text)
    (tmp_path / "copy.jsonl").write_text(shop.session().text)
    solve = in_order(call("Write", file_path="shop/cart.py", content=shop.SOLVED), say("Done."))
    script = greeter.script(complete=in_order(greeter.SUBMIT), solve=solve)
    with shop.private_server(tmp_path / "git", cluster.host_address) as host:
        values = {"repositories": [{"url": f"{host.url}/team/", "tokenEnv": "GIT_TOKEN"}]}
        with installed(cluster, images, script, values, GIT_TOKEN=shop.TOKEN) as operator:
            options = [f"--repository=/srv/shop={host.url}/team/shop", "--min-files=4", "--min-lines=10"]
            done = operator.tu("submit", *tmp_path.glob("*.jsonl"), *options, "--mode=Recovered")
            assert done.returncode == 0, done.stderr
            assert "1 rejected (Duplicate)" in done.stdout
            [made], [task] = operator.items("environments"), operator.items("synthesistasks")
            assert (made["status"]["commit"], made["status"]["passed"]) == (start, 1)
            assert task["status"]["verifierOrigin"] == "Recovered"
            operator.apply(environment(f"{host.url}/other/shop", "other"))
            assert operator.finished("environment/other")["reason"] == "RepositoryNotAllowed"
            shown = operator.kubectl("get", "universe,pods,events,configmaps", "-o=json") + operator.release.logs()
            assert not any(spelling in shown for spelling in SPELLINGS)
