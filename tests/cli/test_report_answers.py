"""answers.md, as students really edit it, and the Timing.pdf that is made from it."""

import html
import json
import re
import shutil
import subprocess

import pytest
from PIL import Image
from running import SOURCE, assert_refused, mpilab

from mpilab.basics.errors import InputError
from mpilab.measuring.results import read_results
from mpilab.report.answers import parse_answers, updated_answers
from mpilab.report.content import Page
from mpilab.report.pdf import pdf_bytes, printed, without_a_font
from mpilab.report.prose import Prose
from mpilab.report.questions import questions_for

GRAPH, ONE, TWO, THREE, FOUR = QUESTIONS = questions_for([])
WORDS = ["Alpha.", "Bravo.", "Charlie.", "Delta.", "Echo."]
CHARLIE = f"## {TWO.heading}\nCharlie."


@pytest.fixture
def filled(tmp_path):
    updated_answers(tmp_path, QUESTIONS, "Zoë Иванова")
    text = (tmp_path / "answers.md").read_text()
    for question, word in zip(QUESTIONS, WORDS, strict=True):
        text = text.replace(question.text, f"{question.text}\n{word}")
    return text


def read(text):
    answers = parse_answers(text, QUESTIONS)
    return answers, [answers.texts.get(question) for question in QUESTIONS]


def sheets_of(pdf):
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()
    return [" ".join(sheet.split()) for sheet in text.split("\f")[:-1]]


def test_the_questions_are_the_sheets():
    sheet = (SOURCE / "lab_b_wordfreq/README.md").read_text()
    asked = re.findall(r"(?m)^([1-4])\. (.*)", sheet.split("\n## Questions\n")[1].split("\n#")[0])
    assert [f"Question {n}: {text}" for n, text in asked] == [q.heading for q in QUESTIONS[1:]]
    assert GRAPH.text in " ".join(sheet.split())


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n").replace("'", "’"),
        lambda text: re.sub("<!--.*", "", text),
        lambda text: text.replace("## ", ""),
        lambda text: re.sub("## (.*)", r"**\1**", text),
        lambda text: re.sub("## (.*)", r"\1\n-----", text),
        lambda text: re.sub(r"Question \d:", "1.", text),
        lambda text: text.replace("Question 2", "Q3"),
        lambda text: text.replace(" the ", "\nthe "),
        lambda text: re.sub(r"(## .*)\n", r"\1 ", text),
        lambda text: text.replace(" Count the scatter separately.", ""),
        lambda text: text.replace("Name: ", "**name:**\n"),
        lambda text: text.replace(CHARLIE, "") + CHARLIE,
    ],
)
def test_an_edited_file_reads_as_a_clean_one(filled, edit):
    answers, texts = read(edit(filled))
    assert (answers.name, answers.preface, texts) == ("Zoë Иванова", "", WORDS)
    assert not answers.doubts and not answers.missing()


@pytest.mark.parametrize(
    "typed",
    [
        "## Question 2\nCharlie.",
        "Q2: Charlie.",
        "## 2. Charlie.",
        "### Answer 2 - Charlie.",
        "## Question 2: And the ring? Charlie.",
        "## Question 7: How the ring affects the run time as ranks are added\nCharlie.",
    ],
)
def test_a_reworded_heading_is_found_and_the_guess_is_told(filled, typed):
    answers, texts = read(filled.replace(CHARLIE, typed))
    line = filled.splitlines().index(f"## {TWO.heading}") + 1
    assert texts == WORDS
    assert answers.doubts == [f"line {line} is taken as the heading of question 2"]


def test_what_looks_like_a_heading_stays_in_its_answer(filled):
    own = "## 3. Cost\n#include <mpi.h>\nQuestion 4 says why.\n### 2. Rounds\n```\n## Q2\n```"
    answers, texts = read(filled.replace("Bravo.", own).replace(CHARLIE, "Charlie."))
    assert texts[1].split() == [*own.split(), "Charlie."] and texts[2:] == [None, *WORDS[3:]]
    assert answers.missing() == ["question 2"] and f'"## {TWO.heading}"' in answers.doubts[0]
    assert read(filled.replace("Bravo.", "```\nunclosed"))[1][2:] == WORDS[2:]


def test_text_under_no_question_is_kept(filled):
    answers, _ = read("Group 7\n" + filled.replace("Save this", "I typed here"))
    assert answers.preface.startswith("Group 7") and "I typed here" in answers.preface
    assert "on the first page" in answers.doubts[0]


def test_a_placeholder_is_no_answer():
    text = "Name: N\n" + "".join(f"## {each.heading}\n0\n" for each in QUESTIONS)
    answers = parse_answers(text.replace(f"{TWO.heading}\n0", f"{TWO.heading}\nTODO..."), QUESTIONS)
    assert answers.missing() == ["question 2"]


def test_only_a_missing_name_is_ever_added(filled, tmp_path):
    path = tmp_path / "answers.md"
    saved = ("\ufeff" + filled.replace("\n", "\r\n")).encode()
    path.write_bytes(saved.replace("Zoë Иванова".encode(), b""))
    assert updated_answers(tmp_path, QUESTIONS, "").missing() == ["your name"]
    for name in ("Zoë Иванова", "Zoë Иванова", ""):
        assert not updated_answers(tmp_path, QUESTIONS, name).missing()
    with pytest.raises(InputError, match="already has the name 'Zoë Иванова'"):
        updated_answers(tmp_path, QUESTIONS, "Another")
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\nName: Zoë".encode("cp1252"), "line 2: this is not UTF-8"),
        ("Name: Z".encode("utf-16"), "save it as UTF-8"),
        ("Name: Z".encode("utf-16-le"), "plain text"),
        (b"{\\rtf1 Name: Z}", "plain text"),
        (b"<!-- mpilab answers, version 2 -->", "version 1, not 2"),
        (b"word " * 60000, "at most 256 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_and_kept(tmp_path, content, cause):
    (tmp_path / "answers.md").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        updated_answers(tmp_path, QUESTIONS, "Z")
    assert (tmp_path / "answers.md").read_bytes() == content


def test_it_is_refused_before_anything_runs(tmp_path):
    (tmp_path / "answers.md").write_bytes(b"\xff")
    result = mpilab("report", "--out", tmp_path, "--program", "/bin/false")
    assert_refused(result, 1, "answers.md: line 1")


@pytest.mark.parametrize(
    "typed",
    [
        "a < b && c > d, <mpi.h>, <b>x</b>, <!-- aside -->, <https://example.org>",
        "2*3*4, (a+b)*(c+d)*(e), 2**3**4, p*α + m*β",
        "MPI_Send ... MPI_Recv -- __FILE__, _x_, p = &copy; f[i](x)",
        "#include <mpi.h>",
        "[1]: a-book",
        "|a|\n|-|\n|1|beyond|",
        "```int rank\nx\n```",
    ],
)
def test_code_and_formulas_come_out_as_typed(tmp_path, typed):
    assert html.unescape(re.sub("<.*?>", "", str(Prose(tmp_path).html(typed)))).strip() == typed


def test_markdown_that_is_meant(tmp_path):
    text = "# Own\n**bold** *slim* `a*b`\n\n2. x\n4. y\n\n|p|\n|-|\n|8|\n\n```c++\nz\n```"
    made = Prose(tmp_path).html(text)
    wanted = [
        "<h4>Own",
        "<strong>bold",
        "<em>slim",
        "<code>a*b",
        'value="4"',
        "<td>8",
        "<pre><code",
    ]
    assert [each for each in wanted if each not in made] == []


def test_only_images_in_the_reports_folder_are_read(tmp_path):
    (folder := tmp_path / "report").mkdir()
    for path in (tmp_path / "outside.png", folder / "my é.png", folder / "a.jpg", folder / "a.gif"):
        Image.new("RGB", (2, 2)).save(path)
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    prose = Prose(folder)
    assert "data:image/png" in prose.html("![mine](<my é.png>)")
    assert "data:image/jpeg" in prose.html("![](a.jpg)") and not prose.doubts
    for name in ("../outside.png", "link.png", "a.gif", "gone.png", "my é.png"):
        assert prose.html(f"![x]({name})") == f"<p>![x]({name})</p>\n"
    assert len(prose.doubts) == 5


def test_the_printer_fetches_nothing(tmp_path):
    (tmp_path / "s.css").write_text("p::after { content: 'fetched' }")
    page = f'<link rel="stylesheet" href="{(tmp_path / "s.css").as_uri()}"><p>alone</p>'
    assert sheets_of(printed(page)) == ["alone"]


@pytest.mark.skipif(not shutil.which("fc-list"), reason="there is no fc-list")
def test_a_letter_that_no_font_has_is_noticed():
    assert without_a_font("Zoë \U00018b00") == ["\U00018b00"]  # the Khitan small script


def test_the_released_way_to_a_pdf():
    run = read_results(SOURCE / "tests/released/report").run
    page = Page("p", "Heading", lambda figure: figure.suptitle("Drawn"), reasoning="Because.")
    assert sheets_of(pdf_bytes("Title", run, [page]))[1] == "Heading Drawn Theory Because. Title 2"


def test_filling_it_in_and_redrawing_gives_the_hand_in(filled, tmp_path):
    shutil.copytree(SOURCE / "tests/released/report", tmp_path, dirs_exist_ok=True)
    run = json.loads((tmp_path / "run.json").read_text())
    run |= {"program": "B.cpp", "sections": ["messages"]}
    (tmp_path / "run.json").write_text(json.dumps(run))
    typed = filled.replace("Charlie.", "Charlie. " * 1500 + "x" * 300 + " End.")
    typed = typed.replace("Delta.", "|a|b|\n|-|-|\n|" + "Wide " * 100 + "|Delta.|")
    (tmp_path / "answers.md").write_text(typed)
    result = mpilab("report", "--out", tmp_path, "--redraw")
    assert "answers.md is complete" in result.stdout and not result.stderr
    assert (tmp_path / "answers.md").read_text() == typed
    first, fourth, *others = sheets_of((tmp_path / "Timing.pdf").read_bytes())
    assert "Zoë Иванова" in first
    assert re.search(f"Measured: to combine.*{re.escape(FOUR.heading)} Echo.", fourth)
    rest = " ".join(others)
    assert rest.count("Charlie.") == 1500 and sum(map(len, re.findall("xx+", rest))) == 300
    assert all(word in rest for word in ("Alpha.", "Bravo.", "End.", "Delta."))
    assert not re.search("answered|redraw|UTF-8", first + fourth + rest)
    size = subprocess.check_output(["pdfinfo", tmp_path / "Timing.pdf"], text=True)
    assert re.search(r"841\.\d+ x 595\.\d+ pts", size)
