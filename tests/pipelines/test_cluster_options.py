"""Options for runners that are never started here. No pipeline is made, so nothing connects."""

import pytest
from apache_beam.options import pipeline_options
from apache_beam.runners.runner import PipelineRunner
from support import embedded_rows

from benchloom import api
from benchloom.pipelines.runtime import runners


class ReachedError(Exception):
    pass


@pytest.mark.parametrize(
    ("name", "view", "options"),
    [
        ("FlinkRunner", "FlinkRunnerOptions", {"flink_master": "127.0.0.1:1"}),
        ("SparkRunner", "SparkRunnerOptions", {"spark_master_url": "local[3]"}),
    ],
)
def test_the_runner_and_its_options_reach_beam(project, monkeypatch, name, view, options):
    def pipeline(*arguments):
        raise ReachedError(*arguments)

    monkeypatch.setattr(runners.beam, "Pipeline", pipeline)
    monkeypatch.setattr(runners, "create_runner", lambda asked: f"a {asked}")
    flags = [f"--{key}={value}" for key, value in options.items()]
    with pytest.raises(ReachedError) as reached:
        api.build(project.recipe("a.jsonl"), runner=name, beam_options=flags)
    chosen, given = reached.value.args
    seen = given.view_as(getattr(pipeline_options, view))
    assert (chosen, {key: getattr(seen, key) for key in options}) == (f"a {name}", options)


class Failing(PipelineRunner):
    def run_pipeline(self, pipeline, options):
        raise RuntimeError(
            "Traceback\nbenchloom.core.errors.InputError: unfit [while running 'Read']"
        )


def test_a_failure_that_a_runner_wraps_is_unwrapped(project):
    project.write("a.jsonl", embedded_rows(3))
    with pytest.raises(api.InputError, match=r"^unfit$"):
        api.build(project.recipe("a.jsonl"), runner=f"{__name__}.Failing")
