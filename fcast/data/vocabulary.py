"""What a column's name or a row's label says about its role."""

import re
from functools import lru_cache

from fcast.data.date_forms import folded

_WORDS = {
    "year": "year yr yyyy ano anio gestion annee jahr anno jaar",
    "quarter": "quarter qtr trimestre trim quartal",
    "month": "month mon mo mnth mm mes meses mois monat mese maand",
    "week": "week wk semana semaine woche kw",
    "day": "day dia jour tag",
    "hour": "hour hr hora heure stunde",
    "time": "date datetime timestamp time period periodo periode fecha data datum zeit ds t step "
    "yyyymm yyyyww yearmonth yearweek",
    "id": "id series serie sku item store shop product part brand region code key name customer "
    "dept site station country tienda loja producto produto codigo file no index unnamed "
    "material article artikel plant werk warehouse",
    "total": "total totals totales totais subtotal sum suma soma summe gesamt gesamtergebnis "
    "average avg mean promedio media annual anual ytd acumulado",
}
_ROLE_OF = {word: role for role, text in _WORDS.items() for word in text.split()}
_QUALIFIERS = {"no", "num", "number", "id", "name", "of", "iso", "fiscal", "calendar", "grand"}
TIME_ROLES = ("year", "quarter", "month", "week", "day", "hour", "time")
TARGETS = (
    "y|target|value|valor|obs value",
    "sales|demand|units|quantity|qty|ventas|vendas|demanda|cantidad|quantidade|unidades|"
    "menge|absatz|ventes|quantite",
    "close|amount|revenue|count|cnt",
)
"""Usual names of the column to forecast, the surest first."""


@lru_cache(maxsize=2**16)
def words(name: str) -> list[str]:
    return re.findall("[a-z]+", folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def suggests(name: str, *roles: str) -> bool:
    """Whether any word of a name is usual for one of the roles."""
    return any(_ROLE_OF.get(word) in roles for word in words(name))


def names_day_of_year(name: str) -> bool:
    return "".join(words(name)) in ("doy", "yday", "dayofyear", "julianday")


def names_only(name: str, *roles: str) -> bool:
    """Whether a name is that of a role and no more: month or month_no, but not day_of_month."""
    others = [word for word in words(name) if word not in _QUALIFIERS]
    return suggests(name, *roles) and any(
        suggests(name, role) and all(_ROLE_OF.get(word) == role for word in others)
        for role in roles
    )
