"""The player, clicked through in Chromium."""

import base64
import re
import shutil

import pytest
from grading import Graded, submission
from running import SOURCE, eventually, mpilab
from tracing import GALLERY, line_of

from timing.benchmarks import browser

REPLAYED = SOURCE / "tests" / "traced" / "sources" / "replayed.c"
HOSTILE = "=<img src=x onerror=alert(1)>"
LEFT, RIGHT, HOME, END = "\ue012", "\ue014", "\ue011", "\ue010"  # WebDriver's codes
PAGE_DOWN = "\ue00f"

pytestmark = [
    pytest.mark.large,
    pytest.mark.skipif(bool(browser.why_unavailable()), reason=browser.why_unavailable()),
]


class Page:
    def __init__(self, chromium, downloads):
        self.chromium, self.downloads = chromium, downloads

    def open(self, file, fragment=""):
        self.chromium.get("about:blank")
        self.chromium.get(file.as_uri() + fragment)

    def all(self, selector):
        return self.chromium.find_elements("css selector", selector)

    def __getitem__(self, name):
        return self.chromium.find_element("id", f"replay-{name}")

    def press(self, keys):
        self.all("body")[0].send_keys(keys)

    def line(self, marker):
        return self.all(f'[data-line="{line_of(REPLAYED, marker)}"]')[0]

    def chosen(self, name):
        return [each.text for each in self.all(f"#replay-{name} .chosen")]

    def picture(self):
        return self.chromium.execute_script("return arguments[0].toDataURL()", self["stage"])

    @property
    def step(self):
        return int(self["count"].text.split()[1])


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with browser.chromium(folder := tmp_path_factory.mktemp("browser")) as chromium:
        # Messages then rest at once where they can be read, so that pictures can be compared.
        still = {"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]}
        chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", still)
        yield Page(chromium, folder)


@pytest.fixture
def page(opened):
    """An error in the script, a dialog or a request for anything fails the test."""
    yield opened
    assert opened.chromium.get_log("browser") == []


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for kind, ranks in (
        ("ring", 4),
        ("stuck", 4),
        ("mistyped", 4),
        ("values", 2),
        ("overtaken", 4),
    ):
        mpilab("trace", "-n", ranks, "--no-memory-checks", "--out", folder / kind, REPLAYED, kind)
    return {each.name: each / "index.html" for each in folder.iterdir()}


def test_buttons_keys_and_the_slider_step_through_the_rounds(page, runs):
    page.open(runs["ring"])
    said = []
    for _ in range(5):
        page["next"].click()
        said.append(page["caption"].text)
    hops = [
        f"Rank {n} sends {total} to rank {(n + 1) % 4}." for n, total in enumerate([1, 3, 6, 10])
    ]
    assert said == [*hops, "Every rank has finished."]
    for keys, step in ((LEFT, 4), (HOME, 0), (LEFT, 0), (RIGHT * 2, 2), (END, 5), (RIGHT, 5)):
        page.press(keys)
        assert page.step == step
    page["slider"].click()  # in its middle
    assert page.step in (2, 3)
    eventually(lambda: page.chromium.current_url.endswith(f"#step={page.step}"))


def test_it_plays_to_the_end_and_pauses(page, runs):
    page.open(runs["ring"])
    page["play"].click()
    pictures = set()
    eventually(lambda: pictures.add(page.picture()) or len(pictures) > 2)
    page.press(" ")
    assert page["play"].text == "Play" and page.step < 5
    page["speed"].send_keys("25")
    page["play"].click()
    eventually(lambda: page.step == 5 and page["play"].text == "Play")


@pytest.mark.parametrize(("fragment", "step"), [("#step=3", 3), ("#step=999", 5), ("#step=x", 0)])
def test_a_link_opens_a_moment(page, runs, fragment, step):
    page.open(runs["ring"], fragment)
    assert page.step == step


def test_each_ranks_line_is_marked(page, runs):
    page.open(runs["ring"], "#step=2")
    marks = [page.line(text).find_element("tag name", "b").text for text in ("pass on", "/* hear")]
    assert marks == ["1", "2, 3"]


def test_a_rank_waits_at_its_first_receive_and_not_its_first_message(page, runs):
    page.open(runs["overtaken"], "#step=3")
    assert page.line("/* later").find_element("tag name", "b").text == ""


def test_a_message_a_line_and_a_finding_choose_each_other(page, runs):
    def is_all_chosen():
        lines = " ".join(page.chosen("source"))
        messages = [text.split(",")[0] for text in page.chosen("items")]
        return (page.step, messages, len(page.chosen("findings")), "an int" in lines) == (
            5,
            ["0 → 2"],
            1,
            True,
        )

    for choose in (
        lambda: page.all("#replay-findings button")[0].click(),
        lambda: page.all("[data-kind] button")[0].click(),
        lambda: page.line("an int").click(),
        lambda: (page.press(RIGHT * 5), page.all("#replay-items button")[0].click()),
    ):
        page.open(runs["mistyped"])
        assert not is_all_chosen()
        choose()
        assert is_all_chosen()


def test_a_click_on_the_picture_chooses_its_message(page, runs):
    from selenium.webdriver import ActionChains

    page.open(runs["values"], "#step=1")
    # Two ranks lie side by side, and the message rests a little above the middle.
    ActionChains(page.chromium).move_to_element_with_offset(page["stage"], 0, -15).click().perform()
    assert (
        "6 MPI_INT (3, -1, 4, 1, …)" in page.chosen("items")[0] and len(page.chosen("source")) == 2
    )


def test_a_deadlock_plays_up_to_its_circle(page, runs):
    page.open(runs["stuck"])
    page.press(END)
    assert page["caption"].text == (
        "This is a deadlock: the waits form a circle, 0 → 1 → 2 → 3 → 0. "
        "1 message was never received."
    )
    assert page.line("/* never").find_element("tag name", "b").text == "0–3"
    assert (
        f"Rank 2 waits in MPI_Recv from rank 3 at {line_of(REPLAYED, '/* never')}."
        in page["items"].text
    )


@pytest.mark.parametrize(
    ("name", "text", "steps"),
    [
        ("ranks", "3", [3, 4, 7]),
        ("ranks", "1-2", [1, 2, 3, 5, 6, 7]),
        ("tag", "1", [4, 7]),
        ("line", line_of(REPLAYED, "a float"), [5, 7]),
    ],
)
def test_a_filter_passes_over_the_other_steps(page, runs, name, text, steps):
    page.open(runs["mistyped"])
    page[name].send_keys(text)
    seen = []
    while page.step < 7:
        page["next"].click()
        seen.append(page.step)
    assert seen == sorted({*steps, *[6] * (name == "ranks")})  # every rank is in the barrier


@pytest.mark.parametrize("name", ["tag", "line"])
def test_a_presenters_remote_steps_while_a_filter_has_the_focus(page, runs, name):
    page.open(runs["ring"])
    page[name].send_keys(PAGE_DOWN * 2)
    assert page.step == 2


def test_a_wrong_filter_is_explained(page, runs):
    page.open(runs["ring"])
    page["ranks"].send_keys("2-9")
    assert page["note"].text == "The ranks are 0 to 3."


def test_zooming_and_shapes_change_the_picture(page, runs):
    page.open(runs["ring"], "#step=2")
    pictures = [page.picture()]
    for act in (page["in"].click, page["fit"].click, lambda: page["shape"].send_keys("grid")):
        act()
        pictures.append(page.picture())
    assert pictures[0] == pictures[2] and len(set(pictures)) == 3


def test_slides_have_a_page_for_each_step(page, runs):
    page.open(runs["values"], "#step=9")
    assert page["caption"].text == 'Rank 0 sends "</script><img src=x>" to rank 1.'
    steps = int(page["count"].text.split()[-1]) + 1
    page["slides"].click()
    eventually((page.downloads / "slides.html").exists)
    page.open(page.downloads / "slides.html")
    assert "</script><img src=x>" in page.all("h1")[9].text and not page.all("script")
    widths = [each.get_property("naturalWidth") for each in page.all("img")]
    assert len(widths) == steps and min(widths) > 1000
    printed = page.chromium.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
    assert len(re.findall(rb"/Type /Page\b", base64.b64decode(printed["data"]))) == steps


def test_hostile_names_and_sources_stay_text(page, tmp_path):
    source = shutil.copy(REPLAYED, tmp_path / f"{HOSTILE}.c")
    flags = ["--no-memory-checks", "--out", tmp_path, "--topology", GALLERY / "line.txt"]
    assert mpilab("trace", "-n", 4, *flags, source, "ring", "</title><script>").status == 1
    page.open(tmp_path / "index.html", "#step=4")
    assert not page.all("img") and len(page.all("script")) == 3
    assert page["file"].text.strip() == f"{HOSTILE}.c"
    assert REPLAYED.read_text().splitlines()[0] in page["source"].get_property("textContent")
    assert page.chosen("items")[0].startswith("✗ 3 → 0")


def test_without_scripts_the_pictures_remain(page, runs):
    def scripts(allowed):
        page.chromium.execute_cdp_cmd(
            "Emulation.setScriptExecutionDisabled", {"value": not allowed}
        )

    scripts(False)
    try:
        page.open(runs["ring"])
        shown = [
            page.all(f"#{name}")[0].is_displayed()
            for name in ("replay-all", "steps-1", "clock", "split")
        ]
    finally:
        scripts(True)
    assert shown == [False, True, True, True]


def test_feedback_opens_at_the_faulty_step(page, tmp_path):
    Graded(submission("faulty/a-floods-non-neighbours", tmp_path), tmp_path, "--out", "feedback")
    page.open(tmp_path / "feedback" / "index.html")
    page.all(".finding a")[0].click()
    assert page.step > 0 and page.chosen("items")[0].startswith("✗ ")
    assert page["caption"].text.endswith("breaks the rule.")
    assert "MPI_Isend(&hello" in " ".join(page.chosen("source"))
