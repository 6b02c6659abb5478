"""Current values: weather from Open-Meteo, and exchange rates from Frankfurter."""

import re
from typing import Any

from ...schemas.agent_tasks.settings import Web
from ..pictures.workbench import ToolError
from .answers import statements
from .services import Service
from .words import words

FORMS = "Ask in the form 'weather in Lyon, France' or 'USD to EUR'."

_MEASURES = {
    "temperature_2m": "temperature",
    "relative_humidity_2m": "humidity",
    "precipitation": "precipitation",
    "cloud_cover": "cloud cover",
    "wind_speed_10m": "wind speed",
}
_TOPIC = r"\b(?:weather|temperature|humidity|precipitation|wind speed)\b"
_WHEN = r"\b(?:current(?:ly)?|today|(?:right )?now)\b|\?"
_WEATHER = (rf"(?i){_TOPIC}.*?\b(?:in|at|for|of) (.+)", rf"(?i)(.+?){_TOPIC}", rf"(?i){_TOPIC}(.+)")
_RATE = (
    r"\b([A-Z]{3})\b.*?\b([A-Z]{3})\b",
    r"(?i)\b([a-z]{3})(?: to | in | ?/ ?)([a-z]{3})\b",
)


def lookup(settings: Web, query: str) -> str:
    plain = " ".join(re.sub(_WHEN, " ", query, flags=re.IGNORECASE).split())
    if asked := _first(_WEATHER, plain):
        return _weather(settings, asked[1])
    if asked := _first(_RATE, plain):
        return _rate(settings, asked[1].upper(), asked[2].upper())
    raise ToolError(FORMS)


def _first(patterns: tuple[str, ...], text: str) -> re.Match[str] | None:
    return next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)


def _weather(settings: Web, asked: str) -> str:
    places = Service("Open-Meteo", settings.services.places, settings.timeout)
    weather = Service("Open-Meteo", settings.services.weather, settings.timeout)
    name, *regions = (part.strip() for part in asked.strip(" .,").split(","))
    with weather.reading():
        found = places.get("/v1/search", name=name, count=20).get("results", [])
        place = next((own for own in found if all(_lies_in(own, area) for area in regions)), None)
        if place is None:
            return "No place is known by that name. Write its region or country in full."
        reply = weather.get(
            "/v1/forecast",
            latitude=place["latitude"],
            longitude=place["longitude"],
            current=",".join(_MEASURES),
        )
        now, units = reply["current"], reply["current_units"]
        title = ", ".join(place[key] for key in ("name", "admin1", "country") if place.get(key))
        known = [key for key in _MEASURES if now[key] is not None]
        values = [(_MEASURES[key], f"{now[key]} {units[key]}") for key in known]
        return statements(f"{title}, at {now['time']} UTC (Open-Meteo)", values)


def _lies_in(place: dict[str, Any], area: str) -> bool:
    return words(area) in [
        words(place.get(own, "")) for own in ("admin1", "country", "country_code")
    ]


def _rate(settings: Web, base: str, quote: str) -> str:
    unknown = "There is no rate between those currencies."
    rates = Service("Frankfurter", settings.services.rates, settings.timeout, not_found=unknown)
    with rates.reading():
        reply = rates.get("/v1/latest", base=base, symbols=quote)
        rate = f"{reply['rates'][quote]} {quote}"
        return statements(f"Reference rate of {reply['date']} (Frankfurter)", [(f"1 {base}", rate)])
