"""A task of lmms-eval for each split."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from ...core.files import write_text
from ...core.pages import render
from ...evaluator.scorers import PARSER_VERSION
from .code_copy import copy_scorer
from .job import Job, split_name
from .questions import SETTINGS, Question, may_get_formulas, note_unscored, questions

# Text only: lmms-eval removes picture columns before scoring, and the masks would go with them.
_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("id", "dimension", "prompt", "answer", "parts", "key")),
        ("images", pa.list_(pa.string())),
    ]
)


def write_lmms_eval(job: Job) -> int:
    (job.folder / "data").mkdir()
    tasks = {}
    with questions(job) as splits:
        note_unscored(job, splits)
        for split, own in splits.items():
            name = split_name(split)
            # The prefix keeps one of lmms-eval's own tasks from taking its place.
            task, data = f"benchloom_{job.name}_{name}", f"data/{name}.parquet"
            rows = [_row(job, question) for question in own]
            pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), job.folder / data)
            values = {"max_tokens": SETTINGS.max_tokens, "parser": PARSER_VERSION}
            config = render("export_lmms_task.yaml", task=task, data=data, **values)
            write_text(job.folder / f"{task}.yaml", config)
            tasks[task] = len(own)
    formulas = may_get_formulas(splits)
    code = render("export_lmms_utils.py.jinja", package=copy_scorer(job.folder), formulas=formulas)
    write_text(job.folder / "utils.py", code)
    return job.write_readme("lmms-eval", tasks, formulas=formulas)


def _row(job: Job, question: Question) -> dict[str, object]:
    view = question.view
    return {
        "id": question.item.id,
        "dimension": view.entry.dimension,
        "prompt": question.prompt,
        "answer": question.item.answer or "",
        "parts": json.dumps(question.parts(job)),
        "key": question.key,
        "images": [job.store_picture(shown.picture.read()) for shown in view.shown],
    }
