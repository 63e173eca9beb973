import json

import pytest
from click.testing import CliRunner

from citezoo.commands import main


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


def test_inspect_accounts_for_everything(samples):
    summary = json.loads(inspect(samples / "papers.jsonl", "--format", "json").stdout)
    expected = {"documents": 3, "tokens": 22, "links": 3, "mentions": 3, "links_with_context": 3}
    assert expected.items() <= summary.items()
    assert summary["left_out"] == {"dangling_links": 1}
    assert "dangling links: 1" in inspect(samples / "papers.jsonl").stdout


def test_the_reading_options_reach_the_reader(write, tmp_path):
    table = write("t.dat", "Nr;Inhalt\n1;das Café running\n2;runs\n".encode("cp1252"))
    options = [
        "--corpus-format",
        "table",
        "--encoding",
        "cp1252",
        "--column",
        "id=Nr",
        "--column",
        "text=Inhalt",
    ]
    options += [
        "--links",
        write("e.csv", "2,1"),
        "--stop-words",
        write("stop", "das"),
        "--stem",
        "--radius",
        4,
    ]
    first = inspect(table, *options, "--format", "json", "--save", tmp_path / "saved").stdout
    assert {"tokens": 3, "words": 2, "links": 1, "radius": 4}.items() <= json.loads(first).items()
    assert inspect(tmp_path / "saved", "--format", "json").stdout == first


def test_saving_never_overwrites_another_kind_of_file(write):
    path = write("t.csv", "id,text\n1,apple\n")
    assert "not a saved corpus" in inspect(path, "--save", path).stderr
    assert path.read_text() == "id,text\n1,apple\n"


@pytest.mark.parametrize(
    ("name", "message"), [("t.csv", "line 3: duplicate id"), ("gone.csv", "neither a file")]
)
def test_a_mistake_is_one_line(write, tmp_path, name, message):
    write("t.csv", "id,text\n1,apple\n1,pear\n")
    result = inspect(tmp_path / name)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
