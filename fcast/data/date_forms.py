"""The ways in which one text can be read as a date. A column then votes for a form."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, partial
from typing import Literal, NamedTuple

LANGUAGES = ("en", "es", "es_PE", "pt", "fr", "de", "it", "nl")
CENTURY_PIVOT = 45
"""Two-digit years from this one on are in the 1900s."""

Span = Literal["yearly", "half-yearly", "quarterly", "monthly", "weekly", "daily"]


class Form(NamedTuple):
    """A way to write dates: how notes describe it, its period, and any `date_format` for it."""

    text: str
    span: Span
    pattern: str = ""


YEAR = Form("years", "yearly")
WEEK_NUMBERS = Form("year and week", "weekly")
THIRTEENTH = Form("thirteenth months", "yearly")
"""A year's total in some tables, but a slip or a four-week period in others."""
DECIMAL_YEARS = Form("decimal years", "monthly")
"""As R writes a monthly or quarterly series' times: 2023.25 is April."""
SERIAL = Form("Excel day numbers", "daily")
EPOCH = Form("Unix times", "daily")

_ORDINALS = {"st", "nd", "rd", "th", "er", "re", "do", "ro", "to", "o", "a", "e"}
_FILLERS = _ORDINALS | {"de", "del", "of", "y", "year", "ano", "fy", "cy", "ending", "month", "mes"}
_FILLERS |= set("年月日")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_MARKERS = {"w": "W", "wk": "W", "week": "W", "semana": "W", "m": "P", "h": "H", "s": "H"}
_MARKERS |= {"kw": "W", "semestre": "H", "mm": "P", "q": "Q", "qtr": "Q", "trim": "Q", "tri": "Q"}
_MARKERS |= {"doy": "D"}
_FOOTNOTE = re.compile(r"\s*(?:[(\[]\s*\w{1,8}\.?\s*[)\]]|\*+|(?<=[ \d])[pr]\.?|\d/)$|[¹²³]")
_WEEK_OF = re.compile(
    r"^(?:w/[bce]|week (?:of|beginning|commencing|starting|ending)) +", re.IGNORECASE
)
_SERIAL = re.compile(r"[2-5][0-9]{4}(?:[.,][0-9]+)?")
_DECIMAL_YEAR = re.compile(r"(1[5-9][0-9]{2}|2[0-4][0-9]{2})[.,]([0-9]+)")
_DATE_LIKE = re.compile(r"\w[\w\s/.,:'°\u2013-]{,60}")
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+")


def readings(text: str) -> dict[Form, datetime]:
    """Each form that the text fits, with the start of the period that it then means."""
    if _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return {SERIAL: datetime(1899, 12, 30) + timedelta(seconds=seconds)}
    shape, numbers = _tokens(text)
    found = {}
    for form, build in _candidates(shape, numbers, text):
        with suppress(ValueError, OverflowError):
            found[form] = build()
    return found | _decimal_year(text)


def lacks_year(text: str) -> bool:
    """Whether the text is a month's name or a quarter, alone."""
    shape, numbers = _tokens(text)
    return shape == "M" or (shape in ("Qn", "nQ", "R") and 1 <= int(numbers[0]) <= 4)


def folded(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _decimal_year(text: str) -> dict[Form, datetime]:
    """The fraction must be a whole number of months, to the digits that it has."""
    if not (found := _DECIMAL_YEAR.fullmatch(text)):
        return {}
    year, fraction = found[1], float(f"0.{found[2]}")
    months, digits = round(12 * fraction), min(max(len(found[2]), 2), 4)
    if months == 12 or abs(fraction - months / 12) > 10.0**-digits / 2:
        return {}
    return {DECIMAL_YEARS if months else YEAR: _day(year, months + 1, 1)}


def _tokens(text: str) -> tuple[str, list[str]]:
    """A text's shape, and its numbers.

    In a shape, Y is four digits, n one or two, and L any other number; M is a month's name, which
    counts as a number; R a Roman numeral; Q, H, P and W mark a quarter, half, month and week, and
    D a day of the year.
    """
    shape, numbers = "", []
    text = _WEEK_OF.sub("", _FOOTNOTE.sub("", text))
    for token in _TOKEN.findall(folded(text) if _DATE_LIKE.fullmatch(text) else ""):
        if token.isdecimal():
            shape += "Y" if len(token) == 4 else "n" if len(token) <= 2 else "L"
            numbers.append(token)
        elif token in _ROMAN:
            shape += "R"
            numbers.append(_ROMAN[token])
        elif token not in _FILLERS:
            meaning = _MARKERS.get(token) or _vocabulary().get(token, "?")
            shape += "M" if meaning.isdigit() else meaning
            numbers += [meaning] * meaning.isdigit()
    return (shape.replace("R", "n") if "Q" in shape or "H" in shape else shape), numbers


@cache
def _vocabulary() -> dict[str, str]:
    """Babel's words: a month's number, Q for a quarter, and nothing for a weekday."""
    from babel.dates import get_day_names, get_month_names, get_quarter_names

    words = {"feira": ""}
    months = defaultdict(set)
    for language in LANGUAGES:
        for width in ("wide", "abbreviated"):
            for name in get_day_names(width, locale=language).values():
                words[_TOKEN.findall(folded(name))[0]] = ""
            for name in get_quarter_names(width, locale=language).values():
                words |= {word: "Q" for word in _TOKEN.findall(folded(name)) if word.isalpha()}
            for number, name in get_month_names(width, locale=language).items():
                word = folded(name).rstrip(".")
                for length in range(3, len(word) + 1):
                    months[word[:length]].add(str(number))
    return words | {word: min(found) for word, found in months.items() if len(found) == 1}


Candidates = Iterator[tuple[Form, Callable[[], datetime]]]


def _candidates(shape: str, numbers: list[str], text: str) -> Candidates:
    kinds = re.sub("[QHPW]", "", shape)
    marker = shape.strip("YnR")
    if shape in ("Y", "L"):
        yield from _compact(numbers[0], text)
    elif marker in ("Q", "H", "P", "W") or shape in ("YR", "RY"):
        if kinds in ("Yn", "nY", "nn", "YR", "RY"):
            year_first = kinds[0] == "Y" or (kinds == "nn" and len(numbers[0]) > len(numbers[1]))
            year, part = numbers if year_first else numbers[::-1]
            yield _marked(marker or "Q", year, int(part))
    elif shape in ("YDn", "YDL"):
        yield Form("year and day of the year", "daily"), partial(_day_of_year, *numbers)
    elif shape == "LY" and re.fullmatch(r"0\d\d", numbers[0]):
        yield from _pairs("nY", numbers)
    elif shape == "MMY":
        yield Form("ranges of months", "monthly"), partial(_day, numbers[2], numbers[1], 1)
    elif len(numbers) == len(shape) == 2:
        yield from _pairs(shape, numbers)
    elif len(numbers) == len(shape) == 3:
        yield from _triples(shape, numbers, text)


def _compact(digits: str, text: str) -> Candidates:
    if len(digits) == 4 and 1500 <= int(digits) <= 2500:
        yield YEAR, partial(_day, digits, 1, 1)
    if digits != text:
        return
    if len(digits) in (10, 13) and digits[0] == "1":
        yield EPOCH, lambda: datetime(1970, 1, 1) + timedelta(seconds=int(digits[:10]))
    if len(digits) == 6 and digits[:2] in ("18", "19", "20"):
        yield from _pairs("Yn", [digits[:4], digits[4:]])
    if len(digits) in (8, 10, 12, 14) and digits[:2] in ("18", "19", "20"):
        stamp = f"{digits[:8]}T{digits[8:] or '00'}"
        yield Form("year, month and day", "daily"), partial(datetime.fromisoformat, stamp)


def _marked(marker: str, year: str, part: int) -> tuple[Form, Callable[[], datetime]]:
    if marker == "W":
        return Form("ISO weeks", "weekly"), partial(_week, year, part)
    spans: dict[str, tuple[Span, int]] = {
        "P": ("monthly", 1),
        "Q": ("quarterly", 3),
        "H": ("half-yearly", 6),
    }
    span, months = spans[marker]
    if months * (part - 1) == 12:
        # Month 13 and quarter 5 are the year as a whole.
        return YEAR, partial(_day, year, 1, 1)
    return Form(f"{span} periods", span), partial(_day, year, months * (part - 1) + 1, 1)


def _pairs(shape: str, numbers: list[str]) -> Candidates:
    first, second = numbers
    if shape in ("YM", "MY", "Yn", "nY"):
        year, part = (first, second) if shape[0] == "Y" else (second, first)
        yield Form("year and month", "monthly"), partial(_day, year, part, 1)
        if "n" in shape:
            yield WEEK_NUMBERS, partial(_week, year, int(part))
        if part == "13":
            yield THIRTEENTH, partial(_day, year, 1, 1)
    if shape in ("Mn", "nM"):
        month, year = (first, second) if shape == "Mn" else (second, first)
        form = Form("month names with two-digit years", "monthly", "%b-%y")
        yield form, partial(_day, year, month, 1)
    if shape == "nn":
        yield Form("month and two-digit year", "monthly", "%m/%y"), partial(_day, second, first, 1)
        yield Form("two-digit year and month", "monthly", "%y/%m"), partial(_day, first, second, 1)
    if shape == "YY" and first == second:
        yield YEAR, partial(_day, first, 1, 1)
    if shape in ("Yn", "YY") and str(int(first) + 1).endswith(second.zfill(2)):
        yield Form("split years", "yearly"), partial(_day, first, 1, 1)


def _triples(shape: str, numbers: list[str], text: str) -> Candidates:
    orders = {
        "Ynn": ["ymd"],
        "YMn": ["ymd"],
        "nMY": ["dmy"],
        "nMn": ["dmy"],
        "MnY": ["mdy"],
        "Mnn": ["mdy"],
        "nnY": ["dmy", "mdy"],
        "nnn": ["dmy", "mdy", "ymd"],
    }
    separator = found[0] if (found := re.search(r"[-/.]", text)) else " "
    for order in orders.get(shape, []):
        part = dict(zip(order, numbers, strict=True))
        words = {
            "d": ("day", "%d"),
            "m": ("month name", "%b") if "M" in shape else ("month", "%m"),
            "y": ("year", "%Y") if "Y" in shape else ("two-digit year", "%y"),
        }
        names, codes = zip(*(words[letter] for letter in order), strict=True)
        form = Form("{}, {} and {}".format(*names), "daily", separator.join(codes))
        yield form, partial(_day, part["y"], part["m"], part["d"])


def _year(digits: str) -> int:
    if len(digits) == 1:
        raise ValueError(digits)
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year >= CENTURY_PIVOT else 2000)


def _day(year: str, month: str | int, day: str | int) -> datetime:
    return datetime(_year(year), int(month), int(day))


def _day_of_year(year: str, day: str) -> datetime:
    found = _day(year, 1, 1) + timedelta(int(day) - 1)
    if found.year != int(year):
        raise ValueError(day)
    return found


def _week(year: str, week: int) -> datetime:
    return datetime.combine(date.fromisocalendar(_year(year), week, 1), datetime.min.time())
