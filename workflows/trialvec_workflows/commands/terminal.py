"""What the commands show: a plan, a run's progress, and its results."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.logging import RichHandler
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table

from trialvec.runtime.artifact import PROVENANCE, SUMMARY
from trialvec.runtime.stages import STAGES
from trialvec.runtime.task import Plan, Task
from trialvec.study.summaries import ReportSummary

console = Console(markup=False, highlight=False, emoji=False)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    (console if console.is_terminal else Console(markup=False, emoji=False, width=200)).print(table)


def show_plan(plan: Plan, todo: list[Task], pods: dict[str, int]) -> None:
    tasks, left = _per_stage(plan.tasks.values()), _per_stage(todo)
    rows = [(stage, count, count - left[stage], left[stage], pods[stage]) for stage, count in tasks.items()]
    total = ("total", len(plan.tasks), len(plan.tasks) - len(todo), len(todo), sum(pods.values()))
    show_table(("stage", "tasks", "done", "to run", "pods"), [*rows, total])
    if len(plan.reports) > 1:
        apart = sum(len(plan.tasks[report].inputs) + 1 for report in plan.reports.values())
        print(f"One by one, the experiments have {apart:,} tasks. Shared work is planned once.")


@contextmanager
def progress(todo: list[Task]) -> Iterator[Callable[[Task], None]]:
    """A bar per stage on a terminal, and elsewhere a line as each stage ends."""
    errors = Console(stderr=True, markup=False, highlight=False)
    logging.getLogger("trialvec_jobs").handlers = [RichHandler(console=errors, show_path=False)]
    counts, done = _per_stage(todo), Counter[str]()
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=errors, disable=not errors.is_terminal, refresh_per_second=2) as bars:
        ids = {stage: bars.add_task(stage, total=count) for stage, count in counts.items()}

        def advance(task: Task) -> None:
            bars.advance(ids[task.stage])
            done[task.stage] += 1
            if bars.disable and done[task.stage] == counts[task.stage]:
                console.print(f"{task.stage}: {counts[task.stage]} done")

        yield advance


def show_reused(reused: list[Task]) -> None:
    if reused:
        stages = ", ".join(f"{count} of {stage}" for stage, count in _per_stage(reused).items())
        console.print(f"Earlier results were reused for {len(reused)} of the tasks: {stages}", soft_wrap=True)


def show_summary(summary: ReportSummary) -> None:
    console.print(f"\n{summary.title}", style="bold", soft_wrap=True)
    if summary.rows:
        show_table(summary.columns, summary.rows)
    for note in summary.notes:
        console.print(note, soft_wrap=True)


def show_results(folder: Path) -> None:
    """The report's own summary: the runner knows no science."""
    show_summary(ReportSummary.model_validate_json((folder / SUMMARY).read_bytes()))
    if last := json.loads((folder / PROVENANCE).read_bytes()).get("unchanged_since"):
        console.print(f"Nothing has changed since the last run, {last}.", soft_wrap=True)
    console.print(f"Report: {(folder / 'report.html').absolute()}", soft_wrap=True)


def _per_stage(tasks: Iterable[Task]) -> Counter[str]:
    counts = Counter(task.stage for task in tasks)
    return Counter({stage: counts[stage] for stage in STAGES if counts[stage]})
