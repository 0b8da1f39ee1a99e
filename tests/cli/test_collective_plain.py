"""The plain programs of the broadcast and all-to-all labs, beside the tuned ones."""

import random

import pytest
from costs import printed_fields
from running import assert_refused, lab
from tracing import collectives, messages, traced

from mpilab.basics import paths


def run_plain(name, ranks, data, folder, *args):
    (folder / "in").write_bytes(data)
    run = traced(ranks, paths.BIN / f"{name}_plain", folder / "in", folder / "out", *args)
    assert not run.findings
    return run, printed_fields(run.result), (folder / "out").read_bytes()


@pytest.mark.parametrize(
    ("ranks", "size", "blocks", "root", "rounds"),
    [(5, 103, 4, 2, 6), (2, 2, 3, 1, 3), (1, 0, 2, 0, 0)],
    ids=["uneven blocks", "an empty block", "one rank and no bytes"],
)
def test_the_broadcast(ranks, size, blocks, root, rounds, tmp_path):
    data = random.Random(size).randbytes(size)
    plain, fields, output = run_plain("lab_broadcast", ranks, data, tmp_path, blocks, root)
    assert output == data * ranks
    assert fields["rounds"] == str(rounds)
    assert fields["ranks that hold the whole file"] == f"{ranks} of {ranks}"
    assert len(messages(plain)) == (ranks - 1) * blocks
    if ranks > 2:
        assert collectives(plain) == ["MPI_Bcast", "MPI_Reduce", "MPI_Gather"]
        flags = ["--bytes", size, "--blocks", blocks, "--root", root]
        assert messages(plain) == messages(traced(ranks, paths.BIN / "lab_broadcast", *flags))


@pytest.mark.parametrize(
    ("ranks", "block", "load"),
    [(4, 7, 11 + 4), (2, 1, 1), (1, 0, 0)],
    ids=["uneven halves", "an empty half", "one rank and no bytes"],
)
def test_the_alltoall(ranks, block, load, tmp_path):
    draw = random.Random(block)
    rows = [[draw.randbytes(block) for _ in range(ranks)] for _ in range(ranks)]
    data = b"".join(map(b"".join, rows))
    plain, fields, output = run_plain("lab_alltoall", ranks, data, tmp_path)
    assert output == b"".join(map(b"".join, zip(*rows, strict=True)))
    assert (fields["steps"], fields["load"]) == (str(ranks // 2), f"{load} bytes")
    assert len(messages(plain)) == ranks * 2 * (ranks // 2)
    if ranks > 2:
        assert collectives(plain) == ["MPI_Bcast", "MPI_Scatter", "MPI_Reduce", "MPI_Gather"]
        flags = ["--topology", f"ring:{ranks}", "--bytes", block]
        assert messages(plain) == messages(traced(ranks, paths.BIN / "lab_alltoall", *flags))


@pytest.mark.parametrize(
    ("name", "args", "words"),
    [
        ("lab_broadcast", ["in", "out", 1, 2], "ROOT must be a rank"),
        ("lab_broadcast", ["in", "out", "1x", 0], "whole numbers"),
        ("lab_broadcast", ["absent", "out", 1, 1], "cannot read INPUT"),
        ("lab_alltoall", ["in", "out"], "multiple of P x P"),
        ("lab_alltoall", ["absent", "out"], "cannot read INPUT"),
        ("lab_alltoall", ["/dev/null", "absent/out"], "cannot write OUTPUT"),
    ],
)
def test_refusals(name, args, words, tmp_path):
    (tmp_path / "in").write_text("odd")
    assert_refused(lab(f"{name}_plain", 2, *args, cwd=tmp_path), 1, words)
    assert not (tmp_path / "out").exists()
