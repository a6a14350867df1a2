"""Numbers, units and times as a voice would say them."""

import math
from datetime import date, datetime

UNITS = dict(
    entry.strip().split("=")
    for entry in """
    %=percent, °C=degree* Celsius, °F=degree* Fahrenheit, K=kelvin, °=degree*, W=watt*, kW=kilowatt*, MW=megawatt*,
    Wh=watt hour*, kWh=kilowatt hour*, MWh=megawatt hour*, V=volt*, mV=millivolt*, A=amp*, mA=milliamp*, VA=volt amp*,
    Hz=hertz, lx=lux, dB=decibel*, dBm=decibel milliwatt*, Pa=pascal*, hPa=hectopascal*, mbar=millibar*, bar=bar,
    psi=pound* per square inch, inHg=inches of mercury, ppm=part* per million, ppb=part* per billion,
    μg/m³=microgram* per cubic metre, µg/m³=microgram* per cubic metre, mg/m³=milligram* per cubic metre,
    W/m²=watt* per square metre, m³=cubic metre*, ft³=cubic feet, m³/h=cubic metre* per hour, L=litre*, mL=millilitre*,
    L/min=litre* per minute, gal=gallon*, mm=millimetre*, cm=centimetre*, m=metre*, km=kilometre*, in=inches, ft=feet,
    mi=mile*, mm/h=millimetre* per hour, km/h=kilometre* per hour, m/s=metre* per second, mph=mile* per hour,
    g=gram*, kg=kilogram*, lb=pound*, ms=millisecond*, s=second*, min=minute*, h=hour*, d=day*, MB=megabyte*,
    GB=gigabyte*, Mbit/s=megabit* per second, rpm=revolution* per minute, €=euro*, EUR=euro*, $=dollar*, USD=dollar*,
    €/kWh=euro* per kilowatt hour, EUR/kWh=euro* per kilowatt hour, ct/kWh=cent* per kilowatt hour
    """.split(",")
)  # A star is the s of a plural.


def as_number(value: object) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def spoken_amount(number: float, unit: str = "") -> str:
    decimals = 1 if abs(number) >= 10 else 2 if abs(number) >= 1 else 3
    digits = f"{round(number, decimals) + 0:.{decimals}f}".rstrip("0").rstrip(".").replace("-", "minus ")
    digits = "0" if digits == "minus 0" else digits
    return f"{digits} {UNITS.get(unit, unit).replace('*', '' if digits == '1' else 's')}".strip()


def spoken_day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def spoken_time(moment: datetime) -> str:
    """Say a moment in this machine's time zone."""
    local = moment.astimezone()
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((local.date() - date.today()).days)
    year = f" {local.year}" if abs((local.date() - date.today()).days) > 180 else ""
    return f"{near or spoken_day(local) + year} at {local:%H:%M}"
