"""Numbers and lists as a reader wants them, the same in the terminal and in every report."""

import math
from collections.abc import Sequence

ABSENT = "-"


def number(value: float | None, digits: int = 4) -> str:
    """So many significant digits, one fewer under 1, and all the whole units."""
    if value is None or math.isnan(value):
        return ABSENT
    if value and not 1e-4 <= abs(value) < 1e10:
        return f"{value:.2e}"
    if value == round(value):
        return f"{round(value):,}"
    decimals = digits - 1 - math.floor(math.log10(abs(value))) - (abs(value) < 1)
    return f"{value:,.{max(decimals, 0)}f}"


def span(low: float | None, high: float | None) -> str:
    """An interval, with no more digits than its width calls for; nothing where there is none."""
    if low is None or high is None:
        return ""
    narrowness = max(abs(low), abs(high)) / (high - low) if high > low else 1
    digits = min(max(round(math.log10(narrowness)) + 2, 3), 7)
    return f"{number(low, digits)} to {number(high, digits)}"


def percent(value: float | None) -> str:
    if value is None:
        return ABSENT
    return "0%" if abs(value) < 0.05 else f"{value:,.{1 if abs(value) < 9.95 else 0}f}%"


def signed_percent(value: float | None) -> str:
    return f"+{percent(value)}" if value and value >= 0.05 else percent(value)


def probability(value: float | None) -> str:
    if value is None:
        return ABSENT
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def p_value(value: float) -> str:
    return f"p {'' if value < 0.001 else '= '}{probability(value)}"


def duration(milliseconds: float | None) -> str:
    return _measure(milliseconds, (("min", 60_000), ("s", 1000), ("ms", 1), ("µs", 0.001)))


def memory(mebibytes: float | None) -> str:
    return _measure(mebibytes, (("GiB", 1024), ("MiB", 1)))


def size(kilobytes: float | None) -> str:
    return _measure(kilobytes, (("GB", 1e6), ("MB", 1e3), ("kB", 1)))


def _measure(value: float | None, units: Sequence[tuple[str, float]]) -> str:
    if value is None:
        return ABSENT
    unit, step = next((pair for pair in units if value >= pair[1]), units[-1])
    return f"{value / step:.{1 if value / step < 9.95 else 0}f} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def agreeing(names: Sequence[str], one: str, several: str) -> str:
    """The names, followed by the words that suit their number."""
    return f"{listed(names)} {one if len(names) == 1 else several}"


def failure(status: str, n_series: int, examples: Sequence[str]) -> str:
    """What befell a model, to follow its name."""
    if status == "partial":
        more = ", ..." if n_series > len(examples) else ""
        return f"failed on {counted(n_series, 'series')} ({', '.join(examples)}{more})"
    return {"timeout": "ran out of time", "memory": "ran out of memory"}.get(status, "failed")
