"""What a column's name or a row's label says about its role."""

import re
from functools import lru_cache

from fcast.data.date_forms import folded

_ROLES = {
    "year": "year|yr|yyyy|ano|anio|gestion|annee|jahr|anno|jaar",
    "quarter": "quarter|qtr|trimestre|trim|quartal",
    "month": "month|mon|mo|mnth|mm|mes|meses|mois|monat|mese|maand",
    "week": "week|wk|semana|semaine|woche",
    "day": "day|dia|jour|tag",
    "hour": "hour|hr|hora|heure|stunde",
    "time": "date|datetime|timestamp|time|period|periodo|periode|fecha|data|datum|zeit|ds|t|step",
    "id": "id|series|serie|sku|item|store|shop|product|part|brand|region|code|key|name|customer|"
    "dept|site|station|country|tienda|loja|producto|produto|codigo|file|no|index|unnamed",
    "total": "total|totals|totales|totais|subtotal|sum|suma|soma|summe|gesamt|average|avg|mean|"
    "promedio|media|annual|anual|ytd|acumulado",
}
TIME_ROLES = ("year", "quarter", "month", "week", "day", "hour", "time")
TARGETS = (
    "y|target|value|valor|obs value",
    "sales|demand|units|quantity|qty|ventas|vendas|demanda|cantidad|quantidade|unidades",
    "close|amount|revenue|count|cnt",
)
"""Usual names of the column to forecast, the surest first."""


@lru_cache(maxsize=1024)
def words(name: str) -> list[str]:
    return re.findall("[a-z]+", folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def suggests(name: str, *roles: str) -> bool:
    """Whether any word of a name is usual for one of the roles."""
    return any(re.fullmatch(_ROLES[role], word) for role in roles for word in words(name))


def names_only(name: str, role: str) -> bool:
    """Whether a name is that of a role and no more: month or month_no, but not day_of_month."""
    return suggests(name, role) and all(
        suggests(word, role)
        or word in ("no", "num", "number", "id", "name", "of", "iso", "fiscal", "calendar", "grand")
        for word in words(name)
    )
