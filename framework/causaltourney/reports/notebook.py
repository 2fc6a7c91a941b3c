"""Any result as a notebook shows it, and as ``print`` does."""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import replace

from causaltourney.contracts.catalog import render
from causaltourney.contracts.report import Picture, Section, TextTable
from causaltourney.errors import InputError
from causaltourney.reports.builders import to_report
from causaltourney.reports.escaping import html_text

_MOST_ROWS = 60
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
"""Without these classes, Jupyter sets whatever lies between two dollar signs as a formula."""


def printed_text(result: object) -> str:
    """A result's report, as the terminal has it."""
    return render(to_report(result), "table").removesuffix("\n")


def notebook_html(result: object) -> str:
    """A result's report and its pictures, with no script and no style sheet."""
    try:
        report = to_report(result)
        end = len(report.sections) - report.appendices
        body, appendix = (
            render(replace(report, sections=list(_cut(part))), "html")
            for part in (report.sections[:end], report.sections[end:])
        )
        content = body + "".join(map(_image, report.pictures)) + appendix
    except InputError as error:
        content = f"<p>{html_text(f'{result!r} cannot be shown: {error}')}</p>"
    return f'<div class="{_NO_MATHS}" style="overflow-x:auto">{content}</div>'


def _cut(sections: Iterable[Section]) -> Iterator[Section]:
    for section in sections:
        if isinstance(section, TextTable) and len(section.rows) > _MOST_ROWS:
            yield replace(section, rows=section.rows[:_MOST_ROWS])
            yield f"These are the first {_MOST_ROWS} of {len(section.rows):,} rows."
        else:
            yield section


def _image(picture: Picture) -> str:
    svg, caption = base64.b64encode(picture.rendered("svg")[0]).decode(), html_text(picture.caption)
    source = f'src="data:image/svg+xml;base64,{svg}"'
    return f'<img {source} alt="{caption}" style="max-width:100%"><p>{caption}</p>'
