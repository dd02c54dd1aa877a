"""The README's and the docs' specs, commands and links work as written."""

import re
import shlex
from pathlib import Path

import pytest

from fcast.spec import document
from fcast.spec.load import load_spec
from tests.helpers import ROOT, fcast

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("fcast ")]


@every_page
def test_specs_are_valid(page, tmp_path):
    for source in blocks(page, "python"):
        for name in set(re.findall(r"(\w+\.py):", page.read_text("utf-8"))):
            (tmp_path / name).write_text(source)
    rest = {"datasets": "[{source: {builtin: wineind}}]", "models": "[naive]"}
    for text in blocks(page, "yaml"):
        given = document.parse(text).content
        if "jobs" not in given:  # Otherwise it is a CI service's workflow.
            added = "".join(f"{key}: {value}\n" for key, value in rest.items() if key not in given)
            (tmp_path / "spec.yaml").write_text(text + added, "utf-8")
            assert load_spec(tmp_path / "spec.yaml").datasets


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_configs_are_valid(path):
    assert load_spec(path).name == path.stem


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page, workspace):
    """A page's `sh` blocks, in order. Those that need the reader's own files are `console` ones."""
    Path("configs").symlink_to(ROOT / "configs")
    if any(arguments[0] == "cache" for arguments in commands(page)):
        # The shared kernels are not this test's to prune.
        (workspace.parent / "cache" / "kernels").unlink()
    for arguments in commands(page):
        fcast(*arguments)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
