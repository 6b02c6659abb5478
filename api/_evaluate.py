from collections.abc import Callable, Sequence
from pathlib import Path

from ._arguments import explained, listed, optional_path, read_coordinates
from ._results import ScoreResult


def evaluate(
    release: str | Path,
    model: str | Sequence[str],
    out: str | Path,
    *,
    split: str | None = None,
    limit: int | None = None,
    judge: str | None = None,
    prompt: str | Path | None = None,
    media_root: str | Path | None = None,
    coordinates: str | None = None,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    inference: str | Path | None = None,
    scorer: str | Path | None = None,
    sandbox: bool = True,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> ScoreResult:
    """Ask each model the release's items, keep the replies in `out`, and score all in there."""
    from ..evaluator.agent.sandbox import Code
    from ..evaluator.asking import Asking
    from ..evaluator.calling import CALLS, calling
    from ..evaluator.judge import judge_replies
    from ..evaluator.run import Run
    from ..evaluator.scoring import Scorer
    from ..evaluator.suite import open_suite
    from ..evaluator.verdicts import Verdicts
    from ..evaluator.views import viewing
    from ..schemas.evaluation import load_settings
    from ..stages.scoreboard import scoreboard

    names, folder = list(dict.fromkeys(listed(model, "--model"))), Path(out).expanduser()
    chosen = read_coordinates(coordinates)
    prompts = {"answer": Path(prompt).expanduser()} if prompt else {}
    with explained():
        settings = load_settings(optional_path(config), overrides, [*names, *filter(None, [judge])])
        suite = open_suite(Path(release).expanduser(), split, limit)
        asker, grader = (
            Code.read(Path(path).expanduser(), sandbox) if path else None
            for path in (inference, scorer)
        )
        with calling(folder, settings, on_progress, prompts) as caller:
            run = Run(folder, suite.manifest.name)
            judging = caller.endpoint(judge) if judge else None
            askings = [
                Asking(caller, caller.endpoint(name, run.revision(name)), chosen, asker)
                for name in names
            ]
            run.admit({asking.model.name: asking.protocol for asking in askings})
            with viewing(suite, settings, optional_path(media_root), folder / CALLS) as views:
                for asking in askings:
                    asking.ask(views, run)
            replies = run.replies({entry.item.id: entry.content_hash for entry in suite.entries})
            verdicts = Verdicts([folder], judge)
            if judging:
                judge_replies(caller, judging, suite.entries, replies, verdicts)
            board = scoreboard(Scorer(suite, verdicts, None, grader), replies, folder, [])
            return ScoreResult(**board, spend=caller.spend())
