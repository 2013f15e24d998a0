"""Finding and confirming a commit, in real repositories."""

import stat

import pytest

from terminal_universe.config.settings import Limits, RepositorySettings
from terminal_universe.errors import UniverseError
from terminal_universe.seeds.archives import unpack
from terminal_universe.seeds.checkout import check_out
from terminal_universe.seeds.git import Repository
from tests.support import greeter, shop


@pytest.fixture
def take(tmp_path):
    def take(seed, limits=None, **mapping):
        mapping = RepositorySettings(url=str(tmp_path), **{"directory": "/srv/shop"} | mapping)
        checkout, archive = check_out(Repository(tmp_path), mapping, seed, Limits(**limits or {}))
        return checkout, unpack(archive)

    return take


def texts(files):
    return {path: file.data.decode() for path, file in files.items()}


@pytest.mark.parametrize("known", [("commit",), ("branch", "started_at"), ("started_at",), ()])
def test_the_commit_is_found_by_whatever_the_trajectory_records(tmp_path, take, known):
    start = shop.repository(tmp_path)
    origin = {"commit": start[:10], "branch": "main", "started_at": shop.START}
    checkout, files = take(shop.session().seed(**{name: origin[name] if name in known else None for name in origin}))
    assert (checkout.commit, checkout.files, checkout.lines, texts(files)) == (start, 4, 14, shop.FILES)


def test_a_later_commit_is_never_taken_although_it_fits(tmp_path, take):
    start = shop.repository(tmp_path)
    run = shop.opened().read("README.md", "# Shop\n")
    assert take(run.seed())[0].commit == start
    with pytest.raises(UniverseError, match="do not single one out"):
        take(run.seed(started_at=None))
    assert take(run.seed(started_at=None), commit="main~1")[0].commit == start


def test_a_work_tree_that_was_behind_its_branch_gets_its_own_commit(tmp_path, take):
    start = shop.commit(tmp_path, shop.FILES)
    shop.commit(tmp_path, {"shop/cart.py": "# Not pulled yet.\n" + shop.CART, "new.py": ""}, "2026-03-01T20:00:00Z")
    checkout, _ = take(shop.session().seed())
    assert (checkout.commit, checkout.notes) == (start, [f"{start[:10]} is the latest earlier commit that fits"])


def test_uncommitted_differences_are_laid_over_and_reported(tmp_path, take):
    shop.repository(tmp_path)
    run = shop.session().read("README.md", "# Our shop\n").read("todo.txt", "tax\n").read("log.txt", "a\nb\nc\n", 2, 2)
    checkout, files = take(run.seed())
    assert texts(files) == shop.FILES | {"README.md": "# Our shop\n", "todo.txt": "tax\n"}
    assert [note.rpartition(": ")[2] for note in checkout.notes] == ["README.md, todo.txt", "log.txt"]


def test_a_session_in_a_subfolder_gets_that_folder(tmp_path, take):
    shop.repository(tmp_path)
    _, files = take(shop.opened(root="/srv/shop/shop").read("cart.py", shop.CART).seed())
    assert list(files) == ["__init__.py", "cart.py"]


def with_blob_id(seed):
    seed.files["shop/cart.py"].blob_ids = ["1234567"]
    return seed


@pytest.mark.parametrize(
    ("seed", "options", "message"),
    [
        (shop.opened().read("shop/cart.py", "x = 1\ny = 2\n", 1, 1).seed(), {}, "cart.py differs at line 1"),
        (shop.opened().read("shop/cart.py", "x = 1\n").seed(), {}, "0 agree and 1 differ"),
        (shop.opened().read("blog.py", "x = 1\n").seed(), {}, "none of the files"),
        (with_blob_id(shop.session().seed()), {}, "and not 1234567"),
        (shop.session().seed(), {"commit": "main"}, "already holds what the trajectory wrote"),
        (shop.session().seed(commit="a" * 40), {}, "has no commit aaaa"),
        (shop.session().seed(started_at="2020-01-01T00:00:00Z"), {}, "no commit from before"),
        (shop.session().seed(), {"directory": "/srv/blog"}, "is not within /srv/blog"),
        (shop.session().seed(), {"limits": {"checkout_bytes": 100}}, "checkoutBytes, 100 bytes"),
        (shop.session().seed(), {"limits": {"checkout_files": 3}}, "checkoutFiles, 3 files"),
    ],
)
def test_what_cannot_be_confirmed_is_refused_with_its_cause(tmp_path, take, seed, options, message):
    shop.repository(tmp_path)
    with pytest.raises(UniverseError, match=message):
        take(seed, **options)


def test_modes_links_and_bytes_survive_and_nothing_of_the_repositorys_runs(tmp_path, take):
    odd = {"logo.png": b"\x89PNG\0\xff\r\n", "old \udce9.txt": b"caf\xe9\r\n", "run": b"echo\n"}
    (tmp_path / "run").touch(0o755)
    (tmp_path / "GUIDE.md").symlink_to("README.md")
    start = shop.commit(tmp_path, shop.FILES | odd | {".gitattributes": "* filter=x export-ignore\n"})
    shop.git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{start},vendor")
    shop.git(tmp_path, "commit", "--quiet", "--message=Vendor")
    for setting in ("filter.x.smudge", "core.fsmonitor"):
        shop.git(tmp_path, "config", setting, f"touch {tmp_path}/ran")
    checkout, files = take(shop.session().read("GUIDE.md", "# Shop\n").seed())
    assert {path: files[path].data for path in odd} == odd
    assert (files["run"].mode, files["GUIDE.md"]) == (stat.S_IFREG | 0o755, (stat.S_IFLNK, b"README.md"))
    assert checkout.notes == ["submodules, which stay empty: vendor"]
    assert not (tmp_path / "ran").exists()


def test_secrets_are_redacted_whether_the_checkout_or_only_the_trajectory_gives_them_away(tmp_path, take):
    login = "connect(host, 'k9Tq4Wz7Hn2x')\n"
    shop.repository(tmp_path, **{".env": f"GITHUB_TOKEN={greeter.SECRET}\n", "db.py": login, "job.sh": "k9Tq4Wz7Hn2x"})
    seed = shop.opened("Fix it. The password is k9Tq4Wz7Hn2x").read("db.py", login).seed()
    checkout, files = take(seed)
    assert (files["db.py"].data, files["job.sh"].data) == (b"connect(host, 'REDACTED')\n", b"REDACTED")
    assert files[".env"].data.startswith(b"GITHUB_TOKEN=REDACTED")
    assert not checkout.notes


def test_a_stock_value_where_the_work_tree_had_a_secret_is_left_alone_elsewhere(tmp_path, take):
    shop.repository(tmp_path, **{"db.py": "TOKEN = 'prices'\n"})
    _, files = take(shop.opened().read("db.py", f"TOKEN = '{greeter.SECRET}'\n").seed())
    assert files["shop/cart.py"].data.decode() == shop.CART
    assert files["db.py"].data.startswith(b"TOKEN = 'REDACTED")


def test_binary_stores_of_credentials_are_left_out_with_a_note(tmp_path, take):
    stores = {".env": "A_PASSWORD=k9Tq4Wz7".encode("utf-16"), "app.JKS": b"\xfe\xed\0", "tls/a.p12": b"0\x82\x02\x01"}
    shop.commit(tmp_path, shop.FILES | stores | {"logo.png": b"\x89PNG\0", "ca.pem": "public\n"})
    checkout, files = take(shop.session().seed())
    assert files.keys() == {*shop.FILES, "logo.png", "ca.pem"}
    assert [note.rpartition(": ")[2] for note in checkout.notes] == [".env, app.JKS, tls/a.p12"]
