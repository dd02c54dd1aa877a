"""Progress and notes on standard error: live bars at a terminal, plain lines elsewhere."""

import threading
from typing import Any, Self

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column
from rich.text import Text

from fcast.wording import counted


def plain_console(stderr: bool = False) -> Console:
    """Names in the data are never read as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class Terminal:
    def __init__(self) -> None:
        self.console = plain_console(stderr=True)
        self.bars = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False, table_column=Column(max_width=36)),
            BarColumn(bar_width=14),
            TimeElapsedColumn(),
            TextColumn("{task.fields[step]}", style="dim", markup=False),
            console=self.console,
            transient=True,
            refresh_per_second=6,
            disable=not self.console.is_terminal,
        )
        self.overall = self.bars.add_task("starting", total=None, step="")
        self.running: dict[str, TaskID] = {}
        self.told_of_compiling = False
        self.lock = threading.Lock()

    def __enter__(self) -> Self:
        self.bars.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self.console.is_terminal:
            self.bars.stop()
        if kind is KeyboardInterrupt:
            self.note("Interrupted. Finished jobs are kept: the same command goes on from here.")

    def note(self, text: str) -> None:
        self.console.print(text, soft_wrap=True)

    def dataset(self, described: dict[str, Any]) -> None:
        facts = [
            counted(
                described["n_series"], "simulated series" if described["simulated"] else "series"
            ),
            counted(described["n_periods"], "period"),
            f"test {described['test']:,}",
            f"horizon {described['horizon']:,}",
            counted(described["n_origins"], "origin"),
        ]
        self.console.print(Text.assemble((described["name"], "bold"), f": {', '.join(facts)}"))
        for note in described["notes"]:
            self.console.print(Padding(Text(note, "dim"), (0, 0, 0, 2), expand=False))

    def step(self, text: str) -> None:
        self.bars.update(self.overall, description=text, total=None, completed=0, step="")

    def jobs(self, done: int, total: int) -> None:
        self.bars.update(self.overall, total=total, completed=done, step=f"{done} of {total} jobs")

    def progress(self, task: str, step: str, share: float) -> None:
        with self.lock:
            if step.startswith("compiling") and not self.told_of_compiling:
                self.told_of_compiling = True
                self.note("Compiling the native engine. This happens once.")
            if task not in self.running:
                self.running[task] = self.bars.add_task(task, total=1, step=step)
            self.bars.update(self.running[task], completed=share, step=step)

    def finished(self, task: str, how: str) -> None:
        with self.lock:
            if task in self.running:
                self.bars.remove_task(self.running.pop(task))
        if not self.console.is_terminal:
            self.note(f"{task}: {how}")
