"""What the manual shows must work."""

import re

import pytest
import yaml

from terminal_universe.config.models import ModelSettings
from terminal_universe.config.settings import Settings
from tests.support import greeter
from tests.support.endpoint import call, endpoint, in_order, say
from tests.support.local import universe
from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").iterdir())]


def yaml_blocks(page):
    return re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_settings_shown_are_the_defaults():
    [block] = yaml_blocks("laptop.md")
    assert Settings.model_validate(yaml.safe_load(block)) == Settings(models={"my-model": ModelSettings()})


async def test_the_manifests_to_apply_by_hand_end_in_a_pass(tmp_path):
    solve = in_order(call("Write", file_path="ledger.py", content="print('ledger 1.0')"), say("Done."))
    with endpoint(greeter.script(solve=solve)) as server:
        async with universe(tmp_path, server) as local:
            await local.apply(greeter.environment("ledger", tasks=[]))
            applied = [await local.apply(manifest) for manifest in yaml.safe_load_all(yaml_blocks("kinds.md")[1])]
    assert [resource.status.outcome for resource in applied] == ["Completed", "Passed", "Passed"]
