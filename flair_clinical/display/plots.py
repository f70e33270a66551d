"""The figures of Báez et al., for any corpus. Each is a matplotlib figure, and so has `savefig`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..evaluation import ERROR_KINDS, CorpusStatistics, ErrorAnalysis
from ..evaluation.tables import ALL
from ..runtime.errors import InputError

if TYPE_CHECKING:
    from polars import DataFrame

    from .figure import Plot


def plot_errors(analysis: ErrorAnalysis) -> Plot:
    """Fig. 9: the errors of each kind, and the types that they fall on."""
    from matplotlib import colormaps

    figure = _figure(9, max(3.5, 0.25 * len(analysis.types) + 1))
    axes: Any = figure.subplots()
    table, bar_ends = analysis.by_type(), [0] * len(ERROR_KINDS)
    colours = colormaps["tab10" if len(analysis.types) <= 10 else "tab20"]
    for index, (_, *counts) in enumerate(table.rows()[:-1]):
        axes.barh(ERROR_KINDS, counts, left=bar_ends, color=colours(index % colours.N))
        bar_ends = [left + count for left, count in zip(bar_ends, counts, strict=True)]
    if analysis.types:
        shares = [f"{share:.0%}" for share in analysis.by_kind()["share"]]
        axes.bar_label(axes.containers[-1], shares, padding=3)
        figure.legend(axes.containers, _escaped(analysis.types), loc="outside right upper", frameon=False)
    axes.set(xlabel="errors", xlim=(0, 1.12 * max(*bar_ends, 1)))
    axes.locator_params(axis="x", integer=True)
    axes.invert_yaxis()
    return figure


def plot_confusion(analysis: ErrorAnalysis) -> Plot:
    """Fig. 10. Only wrong labels are shaded: the diagonal and `(none)` would outshine them."""
    return _heatmap(analysis.confusion(), "gold", "predicted", only_wrong_labels=True)


def plot_nesting(statistics: CorpusStatistics, group: str = ALL) -> Plot:
    """Fig. 8: how often the row's type lies in the column's."""
    _check(statistics, group)
    return _heatmap(statistics.nesting_matrix(group), "inner", "outer")


def plot_distributions(statistics: CorpusStatistics, group: str = ALL) -> Plot:
    """Fig. 7: for each type, tokens in an entity and entities in a document. Triangles are means."""
    _check(statistics, group)
    figure = _figure(9, 0.4 * len(statistics.types) + 1.2)
    tables = {
        "tokens in an entity": statistics.entity_lengths(),
        "entities in a document": statistics.entities_per_document(),
    }
    for axes, (label, table) in zip(figure.subplots(1, 2, sharey=True), tables.items(), strict=True):
        values: dict[str, list[int]] = {name: [] for name in statistics.types}
        for _, name, size, count in table.filter(group=group).rows():
            values[name] += [size] * count
        dots = {"marker": ".", "markersize": 3}
        axes.boxplot(list(values.values()), orientation="horizontal", showmeans=True, flierprops=dots)
        axes.set_yticks(range(1, len(values) + 1), _escaped(values))
        axes.set(xlabel=label, ylim=(len(values) + 0.5, 0.5))
        axes.locator_params(axis="x", integer=True)
    return figure


def _check(statistics: CorpusStatistics, group: str) -> None:
    if not statistics.types:
        raise InputError("there is no entity to plot")
    statistics.check_group(group)


def _heatmap(table: DataFrame, rows: str, columns: str, only_wrong_labels: bool = False) -> Plot:
    names, counts = _escaped(table.columns[1:]), table[:, 1:].to_numpy()
    shades: Any = counts.copy()
    if only_wrong_labels:
        shades.flat[:: len(names) + 1] = shades[-1] = shades[:, -1] = 0
    figure = _figure(0.55 * len(names) + 2.5, 0.45 * len(names) + 2)
    axes, darkest = figure.subplots(), max(shades.max(), 1)
    axes.imshow(shades, cmap="Blues", vmin=0, vmax=darkest, aspect="auto")
    for row, cells in enumerate(counts):
        for column, count in enumerate(cells):
            colour = "white" if shades[row, column] > 0.6 * darkest else "black"
            axes.text(column, row, str(count or ""), ha="center", va="center", color=colour, fontsize=9)
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=columns, ylabel=rows)
    return figure


def _figure(width: float, height: float) -> Plot:
    from .figure import Plot

    return Plot(figsize=(width, height), layout="constrained")


def _escaped(names: Iterable[str]) -> list[str]:
    """Matplotlib reads what lies between dollar signs as a formula."""
    return [name.replace("$", r"\$") for name in names]
