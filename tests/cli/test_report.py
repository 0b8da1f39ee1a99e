"""mpilab report, on small copies of its experiments."""

import csv
import json
import re
import shutil
import subprocess
import sys
from html import unescape

import networkx as nx
import pytest
from running import SOURCE, assert_refused, mpilab
from simulating import needs_simulator
from suites import Suite

from lab_b_wordfreq.explanations.reduce import shape_of
from lab_b_wordfreq.sections.crossover import ring_wins_from
from mpilab.basics import paths
from mpilab.basics.labs import LabFolder
from mpilab.basics.process import Limits, run_process
from mpilab.measuring.results import read_results
from mpilab.report.sections import section_claims

STUDENT = SOURCE / "tests/submissions/correct/vectors-levels/ImplementationB.cpp"

# In place of the shipped values, by experiment.
SMALL = {
    "part_b": {"ranks": [2, 4]},
    "part_b_simulated": {"ranks": [2, 32]},
    "growth_simulated": {"ranks": [2, 32]},
    "growth_measured": {"ranks": [2]},
    "growth_part_b": {"ranks": [2, 32]},
    "vectors_simulated": {"cases": [64, 1048576]},
    "vectors_measured": {"ranks": [2], "cases": [64]},
    "stagger_simulated": {"cases": [0, 16]},
    "stagger_measured": {"ranks": [2], "cases": [0]},
    "reduce_inside": {"cases": [8, 65536]},
    "messages": {"ranks": [2, 4]},
    "traversals": {"ranks": [8], "cases": ["ring"]},
    "sorts_measured": {"ranks": [1], "size": 1000},
    "sorts_simulated": {"ranks": [1, 2], "size": 1000},
    "broadcast": {"ranks": [4]},
    "broadcast_large": {"ranks": [8]},
    "alltoall_ring": {"ranks": [4]},
    "alltoall_torus": {"ranks": [4]},
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    for path in paths.SHARE.glob("lab_*/experiments/*.toml"):
        text = path.read_text()
        if (folder / path.name).exists():  # two labs share the section
            text = (folder / path.name).read_text() + text.replace("version = 1", "")
        for name, changes in SMALL.items():
            for key, value in changes.items():
                line = rf"(\[{name}\]\n(?:.+\n)*?{key} = ).*"
                text = re.sub(line, rf"\g<1>{json.dumps(value)}", text)
        (folder / path.name).write_text(text)
    return ["--experiments", folder, "--repeats", 1]


@pytest.fixture(scope="module")
def report(small, tmp_path_factory):
    out = tmp_path_factory.mktemp("a report")
    result = mpilab("report", "--out", out, *small)
    assert result.ok, result.stderr
    assert "part_b" in result.stderr
    return out


@pytest.fixture
def copy(tmp_path):
    """The raw data alone, of one section."""
    report = SOURCE / "tests/released/report"

    def of(section):
        run = json.loads((report / "run.json").read_text()) | {"sections": [section]}
        (tmp_path / "run.json").write_text(json.dumps(run))
        return shutil.copy(report / "results.csv", tmp_path / "results.csv")

    return of


def rows(folder, **wanted):
    with (folder / "results.csv").open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def page_text(folder):
    html = (folder / "index.html").read_text()
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def pdf_text(folder):
    text = subprocess.check_output(["pdftotext", folder / "Timing.pdf", "-"], text=True)
    return " ".join(text.split())


@pytest.mark.large
def test_both_files_tell_the_same_story(report):
    for text in (page_text(report), pdf_text(report)):
        assert re.search(r"MPICH \d|Open MPI v\d", text) and "mpilab report --out" in text
        assert re.findall(r"Question ([1-4]): (?:Which|How|When)", text)[-5:] == list("12334")
        assert "b2 sends 2 and 4, which is p" in text
    html = (report / "index.html").read_text()
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', html)
    )
    assert html.count("<img") == len(list((report / "figures").iterdir())) >= 6
    assert not list(report.glob(".*"))


@needs_simulator
@pytest.mark.large
def test_the_answers_are_the_textbooks(report):
    text = page_text(report)
    assert "Not all was run" not in text
    assert "To combine, b1 sends 1 and 3, which is p − 1" in text
    # Two links of 5 µs, and 16 bytes of envelope.
    assert text.count("10.02 µs 1.000 ns a byte") == 2
    assert "the ring is faster from 1 MiB on; at 64 B the tree is faster" in text
    assert "faster from a delay of 16 µs on" in text
    depths = {row["series"]: row["value"] for row in rows(report, quantity="depth")}
    assert (depths["BFS"], depths["Tarry"]) == ("4", "7")
    links = rows(report, experiment="reduce_inside", case="8", quantity="messages")
    assert sorted(int(link["sender"]) for link in links) == list(range(1, 8))
    assert {row["source"] for row in rows(report, quantity="bound_seconds")} == {"formula"}
    assert {row["source"] for row in rows(report, experiment="part_b")} == {"measured"}
    assert {row["source"] for row in rows(report, experiment="traversals")} == {"simulated"}


def test_a_redrawn_sentence_follows_the_data(copy, tmp_path):
    path = copy("part-b")
    data = rows(tmp_path, experiment="part_b")
    for row in data:
        row["value"] = {"b1": "0.5", "b2": "0.125"}[row["series"]]
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(data[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(data)
    assert mpilab("report", "--out", tmp_path, "--redraw").ok
    for text in (page_text(tmp_path), pdf_text(tmp_path)):
        assert "At 2 and 4 ranks every run of b2 beat every run of b1" in text
        assert "500 ms and 500 ms in b1; 125 ms, 125 ms and" in text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("quantity", "what", "no column 'quantity'"),
        (",measured,", ",guessed,", "line 2"),
        (",1\n", ",2\n", "version 1"),
        ("part_b,", "other,", "part-b lacks rows"),
    ],
)
def test_damaged_data_is_refused(copy, tmp_path, old, new, cause):
    path = tmp_path / copy("part-b")
    path.write_text(path.read_text().replace(old, new))
    assert_refused(mpilab("report", "--out", tmp_path, "--redraw"), 1, "results.csv", cause)
    assert {path.name for path in tmp_path.iterdir()} == {"run.json", "results.csv"}


def test_a_full_disk_leaves_the_earlier_report(copy, tmp_path):
    copy("part-b")
    (disk := tmp_path / "disk").mkdir()
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "131072", "--tmpfs", disk]
    if not shutil.which("bwrap") or not run_process([*small_disk, "true"], Limits()).ok:
        pytest.skip("bubblewrap cannot make a small disk here")
    script = """cp ../run.json ../results.csv .; echo earlier | tee index.html > Timing.pdf
        "$0" report --out . --redraw; echo $?; cat index.html Timing.pdf; find . -type f | wc -l"""
    command = [*small_disk, "--chdir", disk, "sh", "-c", script, paths.BIN / "mpilab"]
    result = run_process(command, Limits(120))
    assert result.stdout.split() == ["1", "earlier", "earlier", "4"]
    assert result.stderr.startswith("error: ") and "No space left" in result.stderr


def test_a_students_report_has_their_graphs_and_no_answers(small, tmp_path):
    source = shutil.copy(STUDENT, tmp_path / "<b>mine $x$.cpp")
    sections = ["--section", "part-b", "--section", "messages"]
    mine = ["--program", source, "--name", "Zoë <i>"]
    result = mpilab("report", "--out", tmp_path, *mine, *sections, *small)
    assert result.ok, result.stderr
    assert "still lacks the graph, question 1, question 2, question 3 and" in result.stdout
    assert "Name: Zoë <i>\n" in (tmp_path / "answers.md").read_text()
    assert "<b>" not in (tmp_path / "index.html").read_text()
    assert "<b>mine $x$.cpp" in pdf_text(tmp_path)
    for text in (page_text(tmp_path), pdf_text(tmp_path)):
        assert text.count("not been answered") == 5 and "Zoë <i>" in unescape(text)
        assert "Theory" not in text and "which is p" not in text
    sends = rows(tmp_path, quantity="messages", series="b2")
    assert [row["value"] for row in sends] == ["1", "3"]  # this one's ring ends at the master
    assert len(rows(tmp_path, experiment="part_b", quantity="combine_seconds")) == 4
    assert "Simulated: " in pdf_text(tmp_path) and "suite's own programs" not in pdf_text(tmp_path)


@pytest.mark.parametrize(("section", "is_theirs"), [("sorts", False), ("part-b", True)])
def test_only_what_ran_is_credited_and_a_busy_machine_is_on_the_figure(
    copy, tmp_path, section, is_theirs
):
    copy(section)
    busy = dict.fromkeys(["part_b", "sorts_measured"], "The machine was busy.")
    run = json.loads((tmp_path / "run.json").read_text()) | {"program": "Sort.cpp", "busy": busy}
    (tmp_path / "run.json").write_text(json.dumps(run))
    assert mpilab("report", "--out", tmp_path, "--redraw").ok
    text = pdf_text(tmp_path)
    assert ("Timing report: Sort.cpp" in text, "and not Sort.cpp" not in text) == (is_theirs,) * 2
    assert "The machine was busy." in text and "busy" not in page_text(tmp_path)  # in the picture


def test_the_model_answers_are_all_in_the_explanations(tmp_path):
    suite = Suite(tmp_path)
    for folder in paths.SHARE.glob("lab_*/explanations"):
        lab = LabFolder(suite.editable(folder.parent.name))
        assert not [file for file in lab.grading_files() if "explanations" in file.parts]
        shutil.rmtree(lab.path / "explanations")
        for file in [*lab.path.glob("sections/*.py"), *lab.path.glob("experiments/*")]:
            assert not re.search("Claim|reasoning|log₂|butterfly|binomial tree", file.read_text())
    script = f"""from pathlib import Path
from mpilab.report.results import read_results
from mpilab.report.sections import SECTIONS
from mpilab.report.sections.reduce import pages
results = read_results(Path({str(SOURCE / "tests/released/report")!r}))
made = [page for section in SECTIONS.values() for page in section(results)]
print(sum(bool(page.draw) for page in made), sum(bool(p.claims or p.reasoning) for p in made))"""
    command = ["env", f"MPILAB_PREFIX={tmp_path}", sys.executable, "-c", script]
    result = run_process(command, Limits(), cwd=suite.share)
    assert result.stdout == "13 0\n", result


def test_a_released_sections_pages_still_explain():
    from mpilab.report.sections import part_b, reduce

    results = read_results(SOURCE / "tests/released/report")
    assert all(page.claims and page.reasoning for page in part_b.pages(results))
    assert "up a binomial tree" in reduce.pages(results)[0].claims[0].text


def test_a_wrong_answer_stops_the_report(tmp_path):
    program = tmp_path / "program"
    program.write_text("#!/bin/sh\necho 'Word Frequency: the -> 3'; echo 'time: 1'\n")
    program.chmod(0o755)
    result = mpilab("report", "--out", tmp_path / "out", "--program", program)
    assert_refused(result, 1, "counted 3")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("ranks = [2, 4, 8, 16]", "ranks = 4", "part_b.ranks"),
        ("repeats", "repeat", "part_b.repeat: unknown key; did you mean 'repeats'?"),
        ("{word}", "{ward}", "{word}"),
        ("[part_b]", "[partb]", "part_b"),
    ],
)
def test_a_bad_experiment_is_refused(tmp_path, old, new, cause):
    text = (paths.SHARE / "lab_b_wordfreq/experiments/part-b.toml").read_text()
    (tmp_path / "part-b.toml").write_text(text.replace(old, new))
    flags = ["--experiments", tmp_path, "--section", "part-b"]
    assert_refused(mpilab("report", "--out", tmp_path / "out", *flags), 1, "part-b.toml", cause)


def test_a_crossover_must_last_and_stand_clear_of_the_spread():
    tree = {1: [5], 2: [5], 3: [5, 9], 4: [5]}
    assert ring_wins_from(tree, {1: [1], 2: [9], 3: [4], 4: [1]}) == 3
    assert ring_wins_from(tree, {1: [1], 2: [1], 3: [6], 4: [1]}) == 4
    assert ring_wins_from(tree, {1: [1], 2: [1], 3: [1], 4: [1, 5]}) is None


@pytest.mark.parametrize(
    ("parents", "shape"),
    [
        ([0, 0, 2, 0, 4, 4, 6], "a binomial tree"),
        ([0, 0, 1, 0, 1, 2, 3], "a binomial tree"),
        ([0, 0, 1, 1, 2, 2, 3], "a binary tree"),
        ([0, 1, 2, 3, 4, 5, 6], "a chain"),
        ([0] * 7, "a star"),
        ([2, 1, 0, 0, 0, 0, 0], "a pattern that is no tree"),
    ],
)
def test_a_reduce_is_named_by_its_shape(parents, shape):
    assert shape_of(nx.DiGraph((child, up) for child, up in enumerate(parents, 1))) == shape


@needs_simulator
@pytest.mark.slow
def test_the_whole_report(tmp_path):
    assert mpilab("report", "--out", tmp_path, seconds=1200).ok
    sections = json.loads((tmp_path / "run.json").read_text())["sections"]
    assert sections[0] == "part-b" and set(sections) == set(section_claims().names())
    assert {row["ranks"] for row in rows(tmp_path, experiment="part_b")} == {"2", "4", "8", "16"}
    assert "From 2 to 1,024 ranks" in pdf_text(tmp_path)
