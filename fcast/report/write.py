"""The report stage: one list of sections, rendered as HTML and as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from fcast import store, wording
from fcast.outcome import Trial
from fcast.report import background, errors, findings, forecasts, residuals, standings
from fcast.report.images import draw_figure
from fcast.report.markup import Cell, Table, latex_table, markdown_table, plain_markdown
from fcast.report.page import Embedded, chart_library
from fcast.report.subject import Block, Folded, Section, Subject
from fcast.scoring.evaluate import Evaluation
from fcast.scoring.summary import Standings
from fcast.spec.experiment import Experiment

# With the chart library, this many numbers keep the page under 10 MB.
_NUMBERS = 240_000
# Our sentences put the keys of a spec in backticks, which Markdown's escaping has preceded.
_SPEC_KEY = re.compile(r"\\?`([a-z][a-z_.: ]*)\\?`")


@dataclass(frozen=True)
class Chapter:
    standings: Standings
    test: str
    sections: Sequence[Section]


def write_report(
    evaluation: Evaluation,
    trials: Sequence[Trial],
    experiment: Experiment,
    manifest: Mapping[str, Any],
    folder: Path,
) -> None:
    chapters = [
        _chapter(Subject(trial, assessment, _NUMBERS // len(trials)), folder)
        for trial, assessment in zip(trials, evaluation.assessments, strict=True)
    ]
    context = {
        "name": experiment.name,
        "version": manifest["fcast"],
        "folder": folder,
        "chapters": chapters,
        "overview": _overview([chapter.standings for chapter in chapters]),
        "closing": Section(
            "How to reproduce this", list(background.reproduction(manifest, folder))
        ),
    }
    for part in ("figures", "tables"):
        (folder / part).mkdir(exist_ok=True)
    (folder / "report.html").write_text(_html(context), "utf-8")
    (folder / "report.md").write_text(_markdown(context, folder / "figures"), "utf-8")
    for table in _tables(b for one in chapters for section in one.sections for b in section.blocks):
        (folder / "tables" / f"{table.name}.tex").write_text(latex_table(table), "utf-8")


def _chapter(subject: Subject, folder: Path) -> Chapter:
    diagnostics = folder / "diagnostics" / store.slug(subject.trial.name)
    test = subject.standings.protocol
    views = ["by horizon"] * (test.horizon > 1) + ["over time"] * (test.n_origins > 1)
    contents = {
        "Failures": background.failures(subject),
        "Leaderboard": standings.leaderboard(subject),
        "Accuracy and cost": standings.accuracy_and_cost(subject),
        "Forecasts against actuals": forecasts.forecasts_and_actuals(subject),
        f"Error {wording.listed(views)}": errors.by_step_and_time(subject),
        "Train against test": errors.train_and_test(subject),
        "Residual checks": residuals.residual_checks(subject),
        "The worst series": errors.worst_series(subject),
        "Scores by group": errors.by_group(subject),
        "What the models found": findings.what_was_found(subject),
        "Data notes and diagnostics": background.data_notes(subject, diagnostics),
    }
    sections = [Section(title, list(blocks)) for title, blocks in contents.items()]
    filled = [section for section in sections if section.blocks]
    return Chapter(subject.standings, background.describe_test(subject), filled)


def _overview(datasets: Sequence[Standings]) -> Table | None:
    rows = [
        [Cell(one.name, "simulated" * one.simulated), Cell(one.verdict.headline, _in_brief(one))]
        for one in datasets
    ]
    return Table(["dataset", "verdict"], rows, (0, 1)) if len(rows) > 1 else None


def _in_brief(dataset: Standings) -> str:
    if dataset.recommended is None:
        return ""
    entry, column = dataset.entry(dataset.recommended), dataset.column(dataset.ranked_by)
    return (
        f"{column.title} {wording.number(entry.scores[column.label].value)}; skill over the "
        f"{dataset.baseline} forecast {wording.signed_percent(entry.skill.percent.value)}"
    )


def _environment(**options: Any) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fcast.report"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment


def _html(context: Mapping[str, Any]) -> str:
    environment = _environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["prose"] = lambda text: Markup(
        _SPEC_KEY.sub(r"<code>\1</code>", str(escape(text)))
    )
    template = environment.get_template("report.html.jinja")
    return template.render(context, embedded=Embedded(), library=chart_library())


def _markdown(context: Mapping[str, Any], figures: Path) -> str:
    environment = _environment(autoescape=False)
    environment.filters |= {
        "plain": plain_markdown,
        "prose": lambda text: _SPEC_KEY.sub(r"`\1`", plain_markdown(text)),
        "table": markdown_table,
        "drawn": lambda figure: draw_figure(figure, figures),
        "fence": lambda code: "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))]),
    }
    return environment.get_template("report.md.jinja").render(context).rstrip() + "\n"


def _tables(blocks: Iterable[Block]) -> Iterator[Table]:
    """Those that have a name."""
    for block in blocks:
        if isinstance(block, Folded):
            yield from _tables(block.blocks)
        elif isinstance(block, Table) and block.name:
            yield block
