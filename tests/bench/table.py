"""Prints the results, a row as soon as it is measured."""

from .measure import LIMIT, OURS, Failure, Outcome, Timing

NAME_WIDTH, CELL_WIDTH, RATIO_WIDTH = 28, 20, 14


def cell(outcome: Outcome | None) -> str:
    if isinstance(outcome, Timing):
        return f"{outcome.milliseconds:.3f} {outcome.peak_kib / 1024:6.1f}"
    return "-" if outcome is None else "FAILED"


def ratio(top: Outcome | None, bottom: Outcome | None) -> str:
    if isinstance(top, Timing) and isinstance(bottom, Timing):
        return f"{top.milliseconds / bottom.milliseconds:.2f}"
    return "-"


class Table:
    def __init__(self, peers: list[str]) -> None:
        self.we_failed = False
        self._peers = peers
        self._columns = [LIMIT, OURS, *peers]
        print("Median milliseconds and peak MiB of whole processes; then ratios of time.")
        self._line("", self._columns, ["ours/limit", *(f"{peer}/ours" for peer in peers)])

    def _line(self, name: str, cells: list[str], ratios: list[str]) -> None:
        print(f"{name:{NAME_WIDTH}}" + "".join(f"{text:>{CELL_WIDTH}}" for text in cells)
              + "".join(f"{text:>{RATIO_WIDTH}}" for text in ratios), flush=True)

    def row(self, name: str, outcomes: dict[str, Outcome]) -> None:
        ours = outcomes.get(OURS)
        ratios = [ratio(ours, outcomes.get(LIMIT)), *(ratio(outcomes.get(peer), ours) for peer in self._peers)]
        self._line(name, [cell(outcomes.get(column)) for column in self._columns], ratios)
        for column, outcome in outcomes.items():
            if isinstance(outcome, Failure):
                print(f"    {column} failed: {outcome}")
                self.we_failed |= column not in self._peers

    def growth(self, first: dict[str, Outcome], later: dict[str, Outcome]) -> None:
        cells = []
        for column in self._columns:
            small, large = first.get(column), later.get(column)
            if isinstance(small, Timing) and isinstance(large, Timing):
                # Linux counts a process's pages in batches, so a very small peak reads as 0.
                memory = f"x{large.peak_kib / small.peak_kib:.1f}" if small.peak_kib else "-"
                cells.append(f"x{large.milliseconds / small.milliseconds:.1f} {memory:>6}")
            else:
                cells.append("-")
        self._line("  growth", cells, [])
