import csv
from xml.etree import ElementTree

import pytest
from running import assert_refused, mpilab
from simulating import needs_simulator

from mpilab.basics import machine
from mpilab.basics.outputs import printed_count, printed_seconds


def rows(folder, name="timing.csv"):
    with (folder / name).open(newline="") as file:
        return list(csv.DictReader(file))


def words_in(svg):
    """Matplotlib draws text as paths, and keeps the words in comments."""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    return " ".join(c.text for c in ElementTree.parse(svg, parser).iter(ElementTree.Comment))


def fake_program(path, *lines):
    path.write_text("#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines))
    path.chmod(0o755)
    (path.parent / "in.txt").write_text("the other the")
    return ["--program", path, "--text", path.parent / "in.txt", "--ranks", 1, "--repeats", 2]


def test_times_every_lab(tmp_path):
    assert mpilab("time", "--out", tmp_path, "--ranks", "1,2", "--repeats", 1).ok
    runs = [(row["lab"], row["variant"], row["ranks"]) for row in rows(tmp_path)]
    assert len(runs) == len(set(runs))
    for lab, variant in [
        ("lab_b_wordfreq", "b1"),
        ("lab_b_wordfreq", "b2"),
        ("lab_a_histogram", "tarry"),
        ("lab_mergesort", "tree"),
        ("lab_mergesort", "samplesort"),
    ]:
        assert {(lab, variant, "1"), (lab, variant, "2")} <= set(runs)
    for row in rows(tmp_path):
        assert row["source"] == "measured"
        phases = [float(cell) for name, cell in row.items() if name.endswith("_seconds") and cell]
        assert float(row["seconds"]) == pytest.approx(sum(phases)) != 0
    assert (tmp_path / "timing.png").read_bytes().startswith(b"\x89PNG")
    assert {"b1", "b2", "scatter"} <= set(words_in(tmp_path / "timing.svg").split())
    assert not list(tmp_path.glob(".*"))


@needs_simulator
def test_with_more_ranks_than_cores_a_simulated_panel_parts_ring_and_tree(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 1)
    flags = ["--lab", "lab_b_wordfreq", "--ranks", 2, "--repeats", 1]
    assert mpilab("time", "--out", tmp_path, *flags).ok
    assert {row["source"] for row in rows(tmp_path)} == {"measured"}
    far = {
        (r["variant"], int(r["ranks"])): float(r["seconds"])
        for r in rows(tmp_path, "timing-simulated.csv")
    }
    # The ring takes 256 hops of 10 µs, and the tree 8.
    assert far["b2", 256] - far["b1", 256] == pytest.approx(248 * 10e-6, rel=0.01)
    assert "Simulated: the same program" in words_in(tmp_path / "timing.svg")


def test_times_another_program_whose_name_stays_text(tmp_path):
    args = fake_program(tmp_path / "=$x^$", "MPI time: 2.5e-3 seconds", "Word Frequency: the -> 2")
    assert mpilab("time", "--out", tmp_path / "out", *args).ok
    found = [(row["lab"], row["variant"], row["seconds"]) for row in rows(tmp_path / "out")]
    assert found == [("'=$x^$", variant, "0.0025") for variant in ("b1", "b1", "b2", "b2")]
    assert "=$x^$" in words_in(tmp_path / "out/timing.svg")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Word Frequency: the -> 3", "time: 1"], "counted 3, not 2"),
        (["Word Frequency: the -> 2"], "time: SECONDS"),
        (["time: 1"], "Word Frequency"),
    ],
)
def test_a_wrong_run_is_not_timed(tmp_path, lines, cause):
    args = fake_program(tmp_path / "program", *lines)
    assert_refused(mpilab("time", "--out", tmp_path / "out", *args), 1, cause)
    assert not list((tmp_path / "out").iterdir())


def test_reads_output_among_chatter():
    printed = "rank 1 here\nTime: .5 seconds\nWord Frequency: then -> 9\nWord Frequency: the -> 4"
    assert (printed_count(printed, "the"), printed_seconds(printed)) == (4, 0.5)
