"""Plots the throughput table of a Markdown page as a bar chart: `python chart.py PAGE IMAGE`."""

import sys
from pathlib import Path

from matplotlib import pyplot

FILE_SIZE = "100 MB"
FEATLINE_COLOR, BASELINE_COLOR, TEXT_COLOR = "#2f81f7", "#9198a1", "#7d8590"


def read_throughputs(page: Path) -> dict[str, dict[str, int]]:
    """Return the MB/s in the FILE_SIZE column, by format and implementation."""
    table = page.read_text().split("<!-- throughput -->\n")[1].split("\n\n")[0]
    headings, _, *rows = ([cell.strip() for cell in row.split("|")] for row in table.splitlines())
    throughputs: dict[str, dict[str, int]] = {}
    for row in rows:
        cells = dict(zip(headings, row, strict=True))
        implementation = cells["Implementation"].replace("`", "")
        throughputs.setdefault(cells["Format"], {})[implementation] = int(cells[FILE_SIZE])
    return throughputs


def plot_throughputs(page_path: str, image_path: str) -> None:
    throughputs = read_throughputs(Path(page_path))
    text_colors = dict.fromkeys(["text.color", "ytick.labelcolor", "axes.titlecolor"], TEXT_COLOR)
    pyplot.rcParams.update(text_colors | {"svg.fonttype": "none", "svg.hashsalt": "featline"})
    heights = [len(values) for values in throughputs.values()]
    figure, subplots = pyplot.subplots(
        len(throughputs), figsize=(8, 4.2), height_ratios=heights, sharex=True, layout="constrained"
    )
    for axes, (format_name, values) in zip(subplots, throughputs.items(), strict=True):
        # Counting newlines is omitted: its bar would make the others too short to compare.
        names = sorted((name for name in values if "newlines" not in name), key=values.__getitem__)
        colors = [FEATLINE_COLOR if "featline" in name else BASELINE_COLOR for name in names]
        bars = axes.barh(names, [values[name] for name in names], color=colors)
        axes.bar_label(bars, padding=4)
        title = f"{format_name}: MB/s on a {FILE_SIZE} file, two cores"
        axes.set_title(title, loc="left", fontsize=11)
        axes.tick_params(length=0, labelbottom=False)
        axes.spines[:].set_visible(False)
    figure.savefig(image_path, transparent=True, metadata={"Date": None})


if __name__ == "__main__":
    plot_throughputs(*sys.argv[1:])
