"""The manual stays true: its commands run, its links lead somewhere, and it names every option."""

import re

import pytest
from running import SOURCE, mpilab
from transcripts import like_the_repository, shell

from mpilab import cli
from mpilab.basics import markdown, paths
from mpilab.basics.process import Limits, run_process

PATTERNS = (
    "*.md",
    "docs/*.md",
    "data/*.md",
    "tests/*/README.md",
    "lab_*/*.md",
    "hooks/*.md",
    "tracer/**/*.md",
)
PAGES = sorted(page for pattern in PATTERNS for page in SOURCE.glob(pattern))
TUNED_LABS = sorted(tuned.parent.name for tuned in SOURCE.glob("lab_*/tuned"))
# A block marked sh is run. A comment stands in for what the reader would do by hand.
COMMANDS = re.compile(r"^```sh\n(.*?)^```|^<!-- For the test: (.*?) -->", re.DOTALL | re.MULTILINE)


def name_of(page):
    return str(page.relative_to(SOURCE))


def script_of(page):
    return "\n".join(block + comment for block, comment in COMMANDS.findall(page.read_text()))


def with_its_size(page):
    is_long = name_of(page) in [
        f"docs/{n}.md" for n in ("clusters", "instructor", "report", "student")
    ]
    return pytest.param(page, marks=[pytest.mark.large] * is_long, id=name_of(page))


@pytest.mark.parametrize("page", [with_its_size(page) for page in PAGES if script_of(page)])
def test_commands_run(page, tmp_path):
    shell(script_of(page), like_the_repository(tmp_path))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_a_page_that_stands_alone_loses_dead_links_but_not_examples():
    page = b"[`a`](gone.md), ![b](gone.png)[c](here.md) and `![d](plot.png)`"
    mended = markdown.standing_alone({"here.md": page})["here.md"]
    assert mended == b"`a`, [c](here.md) and `![d](plot.png)`"


@pytest.mark.parametrize("name", [*cli.COMMANDS, *TUNED_LABS])
def test_the_reference_names_every_option(name):
    if name in cli.COMMANDS:
        usage = mpilab(name, "--help").stdout
    else:
        usage = run_process([paths.BIN / name, "--help"], Limits()).stdout
    shared, *sections = (SOURCE / "docs/commands.md").read_text().split("\n## ")
    [section] = [text for text in sections if re.match(rf"`(mpilab )?{name}`", text)]
    options = set(re.findall(r"^ +(?:-\w, *)?(--[\w-]+)", usage, re.MULTILINE))
    assert "--help" in options and options <= set(re.findall(r"--[\w-]+", shared + section))
