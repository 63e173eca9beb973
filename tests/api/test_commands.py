import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import citezoo
from citezoo.commands import main
from citezoo.inference.runs.runner import Runner

PAPERS = [
    {"id": "p1", "text": "Markov chains mix slowly in topic models."},
    {"id": "p2", "text": "Topic models of citations, as in [@p1], predict links."},
    {"id": "p3", "text": "We predict links between papers with Markov chains [@p2]."},
]
QUICK = "--topics 2 --chains 2 --warmup 40 --draws 20"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "papers.jsonl").write_text("\n".join(map(json.dumps, PAPERS)))
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


def test_help_loads_no_numerical_library():
    script = "import sys, citezoo.commands; print(sorted({'numpy', 'jax', 'pandas'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_fit_then_extend_report_and_recommend(run, tmp_path):
    fitted = run(f"fit papers.jsonl --out run {QUICK}")
    assert fitted.exit_code == 0
    assert "Fit of cite-lda to 3 documents" in fitted.output
    assert "<html" in (tmp_path / "run/report.html").read_text()

    assert run("extend run --draws 5 --no-report").exit_code == 0
    assert citezoo.Fit.load("run").run.draws == 25
    assert json.loads(run("report run --format json").stdout)["verdict"] == "undetermined"

    (tmp_path / "queries.jsonl").write_text('{"id": "p3"}\n{"id": "new", "text": "Markov chains"}')
    lines = run("recommend run --queries queries.jsonl --format jsonl").stdout.splitlines()
    known, new = map(json.loads, lines)
    assert (known["query"], known["ids"]) == ("p3", ["p1"])
    assert sorted(new["ids"]) == ["p1", "p2", "p3"]


def test_the_command_that_resumes_quotes_its_folder(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "finish", interrupt)
    assert run(f"fit papers.jsonl --out 'my; run' {QUICK}").exit_code == 130
    assert "`citezoo extend 'my; run'` resumes" in run("extend 'my; run'").output


def test_a_corpus_without_links_gets_lda(run, tmp_path):
    (tmp_path / "papers.jsonl").write_text(json.dumps(PAPERS[0]))
    assert "Fit of lda" in run(f"fit papers.jsonl --out run --no-report {QUICK}").output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit papers.jsonl --out run --model ldaa", "Did you mean 'lda'"),
        ("fit absent.jsonl --out run", "absent.jsonl"),
        ("fit papers.jsonl --out papers.jsonl", "is a file"),
        ("fit papers.jsonl --out run --topics 0", "--topics"),
        ("extend run", "holds no fit"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_nothing(line, message, run, tmp_path):
    result = run(line)
    assert result.exit_code != 0
    assert message in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["papers.jsonl"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("inspect papers.jsonl --links gone.csv", "Error: No such file or directory: 'gone.csv'"),
        ("inspect papers.jsonl --stop-words german", "give english, none, or a file of words"),
        ("fit papers.jsonl --out run --topics 0", "0 is not in the range"),
        ("fit papers.jsonl --out run --topics many", "'many' is not a valid integer."),
    ],
)
def test_a_slip_is_explained_in_plain_words(run, line, message):
    assert message in run(line).output
