"""For plugins that add a command: tables, charts, output files and the console."""

from causaltourney.cli.console import emit, progress_bar, say
from causaltourney.contracts.report import TextTable
from causaltourney.display import shown
from causaltourney.formats.outputs import unused_path
from causaltourney.reports.figures.chart import Chart
from causaltourney.reports.figures.curves import draw_curve, parameter_axis
from causaltourney.reports.figures.export import check_figure_folder, write_charts

__all__ = [
    "Chart",
    "TextTable",
    "check_figure_folder",
    "draw_curve",
    "emit",
    "parameter_axis",
    "progress_bar",
    "say",
    "shown",
    "unused_path",
    "write_charts",
]
