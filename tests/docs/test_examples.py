"""The Python on the pages about notebooks and plug-ins, run as it stands."""

import re

from support import ROOT, embedded_rows

from benchloom import api


def blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_notebook_page_runs(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    rows = embedded_rows(12)
    project.write("questions.jsonl", [row | {"choices": ["x", "y"], "answer": "A"} for row in rows])
    exec(blocks("python.md")[0], names := {})
    assert (len(names["release"]), names["scores"].models["always_a"]["rank"]) == (12, 1)


def test_the_plugins_on_the_page_work_together(project):
    client = "class my_client:\n    generate = staticmethod(lambda *asked: 'It is 7')\n"
    api.load_plugin(project.write("page.py", "\n".join([client, *blocks("extending.md")])))
    audit = api.audit(project.write("a.qa", "Why?|Because\nName a prime.|7\n"))
    assert [own["message"] for own in audit.findings if own["check"] == "no_question_mark"] == [
        "1 item has no question mark"
    ]
    project.write("b.jsonl", embedded_rows(12))
    built = project.build("b.jsonl", select={"size": 6, "method": "outliers"})
    figures = api.evaluate(built.release, "lab:large", project.folder / "run").models["lab:large"]
    assert figures["metrics"]["reply_words"] == {
        "value": 3,
        "low": None,
        "high": None,
        "denominator": 6,
    }
