"""A task of Inspect AI for each split."""

from typing import Any

from ...core.files import write_lines, write_text
from ...core.pages import render
from ...evaluator.scorers import PARSER_VERSION
from .code_copy import copy_scorer
from .job import Job, split_name
from .questions import SETTINGS, Question, may_get_formulas, note_unscored, questions


def write_inspect(job: Job) -> int:
    files, counts = {}, {}
    with questions(job) as splits:
        note_unscored(job, splits)
        for split, own in splits.items():
            task = f"benchloom_{job.name}_{split_name(split)}"
            # Inspect reads only those pictures that lie below the folder of the samples.
            files[task], counts[task] = f"{split_name(split)}.jsonl", len(own)
            write_lines(job.folder / files[task], (_sample(job, question) for question in own))
    masks = any(q.view.entry.scoring.get("mask") for own in splits.values() for q in own)
    formulas = may_get_formulas(splits)
    code = render(
        "export_inspect_task.py.jinja",
        package=copy_scorer(job.folder),
        files=files,
        masks=masks,
        formulas=formulas,
        max_tokens=SETTINGS.max_tokens,
        parser=PARSER_VERSION,
    )
    write_text(job.folder / "task.py", code)
    return job.write_readme("inspect", counts, masks=masks, formulas=formulas)


def _sample(job: Job, question: Question) -> dict[str, Any]:
    item, entry = question.item, question.view.entry
    sample = {
        "id": item.id,
        "input": [{"role": "user", "content": question.parts(job)}],
        "target": item.answer or "",
        "metadata": {
            "source": item.source,
            "source_id": item.source_id,
            "dimension": entry.dimension,
            "answer_type": item.answer_type,
            "key": question.key,
        },
    }
    return sample | ({"choices": item.choices} if item.choices else {})
