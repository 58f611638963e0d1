"""Taking a project's tables, annotations, figures and report out of it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from lingual_al.errors import UserError
from lingual_al.figures import layout, render
from lingual_al.figures.chart import Chart
from lingual_al.figures.report import Section, TextTable, page
from lingual_al.formats.outputs import OutputFolder, output_file
from lingual_al.formats.sheets import OutputTable, as_csv, as_workbook
from lingual_al.formats.written import Writing
from lingual_al.jobs import Cancelled, Runner
from lingual_al.project import recordings, sessions, tombstones
from lingual_al.project.folder import Project
from lingual_al.workflows.annotation.detector import report as detector_report
from lingual_al.workflows.annotation.marks import report as measurements_report
from lingual_al.workflows.annotation.raters import report as raters_report
from lingual_al.workflows.exchange.annotations.lag_table import lag_tables
from lingual_al.workflows.exchange.annotations.writing import conditions_files, export_tiers, mark_tables
from lingual_al.workflows.exchange.measurement_files import project_measurements
from lingual_al.workflows.exchange.wording import report_byline
from lingual_al.workflows.listening.maker import report as maker_report
from lingual_al.workflows.listening.results import report
from lingual_al.workflows.listening.results.analysis import analyse_project
from lingual_al.workflows.listening.results.result_tables import analysis_script, result_tables
from lingual_al.workflows.listening.results.tables import answer_tables

ExportFormat = Literal["csv", "xlsx", "figures", "textgrid", "eaf"]
_LONGEST_FIGURE_NAME = 60  # characters


class Exported(NamedTuple):
    """What an export did in its folder."""

    written: list[Path]
    removed: list[Path]  # of earlier exports, and out of date
    kept: list[Path]  # edited since an earlier export that held a participant who is now erased
    problems: Sequence[str] = ()  # why some stretches have no measurements


def export(project: Project, out: Path, kind: ExportFormat, runner: Runner) -> Exported:
    """Write the project's files of one format into the folder `out`, or none if one would replace someone's work."""
    sources = _sources(project)
    problems: list[str] = []
    if kind in ("csv", "xlsx"):
        written, problems = _export_tables(project, out, kind, sources, runner)
        needed = "sessions or recordings"
    elif kind == "figures":
        written = _publish(_figures(project, runner), out, kind, sources)
        needed = "results"
    else:
        written = export_tiers(project, out, runner, elan=kind == "eaf")
        needed = "recordings"
    removed, kept = _clear_earlier(project, out, kind, sources, written)
    if not (written or removed or kept):
        raise UserError(f"{project.path}: there is nothing to export, as the project has no {needed} yet.")
    return Exported(written, removed, kept, problems)


def write_report(project: Project, out: Path, runner: Runner, *, confirmed: bool = False) -> None:
    """Write the report as one web page that holds its own pictures. With `confirmed`, it replaces any file."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{out}: the report is a web page, so its name must end in .html.")
    sections = _sections(project, runner)
    if not sections:
        sections = [Section("No results yet", ["The project has no answers or marks."])]
    pictures = list(runner.map(render.render, _charts(sections), "Drawing figures"))
    byline = report_byline(synthetic=project.settings.synthetic)
    with output_file(out, confirmed=confirmed, sources=_sources(project)) as draft:
        draft.write_text(page(project.title, byline, sections, pictures), encoding="utf-8")


def _sources(project: Project) -> set[str]:
    """The ids by which a later export knows this project's files, and whether they show an erased session."""
    ids = {session.id for session in sessions.read_sessions(project)}
    return ids | {recording.id for recording in recordings.read(project)}


def _publish(contents: dict[str, bytes], out: Path, kind: ExportFormat, sources: set[str]) -> list[Path]:
    with OutputFolder(out, kind) as folder:
        for name, content in contents.items():
            folder.draft(name).write_bytes(content)
        return folder.publish(list(contents), sources=sources)


def _clear_earlier(
    project: Project, out: Path, kind: ExportFormat, sources: set[str], written: list[Path]
) -> tuple[list[Path], list[Path]]:
    """Delete what shows an erased session, and what this project's last export of this format had and this one lacks.

    Gives the deleted files, and the edited ones that may show an erased session.
    """
    erased = tombstones.read_tombstones(project)

    def shows_erased(writing: Writing) -> bool:
        return any(tombstones.covers_session(erased, source) for source in writing.sources)

    def is_superseded(writing: Writing) -> bool:
        return writing.kind == kind and not sources.isdisjoint(writing.sources)

    with OutputFolder(out) as folder:
        with_erased, kept = folder.remove(shows_erased, sparing=written)
        superseded, _ = folder.remove(is_superseded, sparing=written)
    return with_erased + superseded, kept


def _export_tables(
    project: Project, out: Path, kind: ExportFormat, sources: set[str], runner: Runner
) -> tuple[list[Path], list[str]]:
    """The files that were written, and what could not be measured."""
    answers = answer_tables(project)
    marks = mark_tables(project, out, runner) + lag_tables(project)
    conditions = conditions_files(project, out)
    try:
        analysis = analyse_project(project, runner) if answers else None
        measured = project_measurements(project, out, runner)
    except Cancelled:
        raise
    except Exception:
        # The answers get out even if the fit or the measurements cannot be made.
        written = _publish(_table_files(answers + marks, kind, runner) | conditions, out, kind, sources)
        _clear_earlier(project, out, kind, sources, written)
        raise
    results = result_tables(project, analysis) if analysis else []
    if measured.table:
        marks.append(measured.table)
    contents = _table_files(answers + results + marks, kind, runner) | conditions
    if analysis and kind == "csv":
        contents["analysis.R"] = analysis_script(project, analysis).encode("ascii")
    return _publish(contents, out, kind, sources), measured.problems


def _table_files(tables: list[OutputTable], kind: ExportFormat, runner: Runner) -> dict[str, bytes]:
    if kind == "xlsx":
        contents = list(runner.map(as_workbook, tables, "Writing workbooks"))
    else:
        contents = [as_csv(table) for table in runner.track(tables, "Writing tables")]
    return {f"{table.name}.{kind}": content for table, content in zip(tables, contents, strict=True)}


def _figures(project: Project, runner: Runner) -> dict[str, bytes]:
    """The report's charts, numbered in its order, each in every picture format."""
    jobs = {}
    for number, chart in enumerate(_charts(_sections(project, runner)), start=1):
        for suffix in render.FORMATS:
            jobs[f"{number:02} {_figure_name(chart)}.{suffix}"] = (chart, suffix)
    return dict(zip(jobs, runner.map(_render, jobs.values(), "Drawing figures"), strict=True))


def _figure_name(chart: Chart) -> str:
    """The words of the title before its first comma, without what a file's name may not hold."""
    subject, _, _ = chart.title.partition(",")
    words = re.findall(r"[\w']+", subject)
    return " ".join(words)[:_LONGEST_FIGURE_NAME]


def _sections(project: Project, runner: Runner) -> list[Section]:
    sections: list[Section] = []
    for feature in (report, maker_report, raters_report, measurements_report, detector_report):
        sections += map(_in_pages, feature.report_sections(project, runner))
    return sections


def _in_pages(section: Section) -> Section:
    """A chart of many panels becomes the pages that the window shows."""
    parts: list[str | TextTable | Chart] = []
    for part in section.parts:
        parts += layout.pages(part) if isinstance(part, Chart) else [part]
    return Section(section.title, parts)


def _charts(sections: list[Section]) -> list[Chart]:
    return [part for section in sections for part in section.parts if isinstance(part, Chart)]


def _render(job: tuple[Chart, str]) -> bytes:
    chart, suffix = job
    return render.render(chart, suffix)
