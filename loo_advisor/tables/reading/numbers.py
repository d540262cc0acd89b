"""Numbers as people write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loo_advisor.tables.reading.cells import Cells, DecimalMark, Mask

EXACT_IN_A_FLOAT = 2**53

_CURRENCY = r"(?:(?:US|[RACS]|HK|NZ)?\p{Sc}|(?:USD|EUR|GBP|CHF|Rs\.?) )"
_UNIT = r"(?:\p{Sc}|%|USD|EUR|GBP|CHF|kr\.?|zł|Kč)"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_GROUPING = rf"(?:{_SPACE}|['\x{{2019}}])"
_MINUS = r"[-\x{2212}\x{2013}]"


def _pattern(decimal: DecimalMark) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{_GROUPING}\d{{3}})+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    if decimal == ".":
        whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # lakhs and crores
    digits = rf"(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d{{1,3}})?"
    before, after, sign = rf"(?:{_CURRENCY}{_SPACE}*)?", rf"(?:{_SPACE}*{_UNIT})?", rf"(?:\+|{_MINUS})?"
    forms = (
        rf"{sign}{before}{digits}{after}",
        rf"{before}{sign}{digits}{after}",
        rf"{before}{digits}-{after}",
        rf"{before}\({before}{digits}{after}\){after}",
        r"[-+]?(?i:inf|infinity)",
    )
    return f"^(?:{'|'.join(forms)})$"


def matching(texts: Cells, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def parse_numbers(texts: Cells, decimal: DecimalMark) -> NDArray[np.float64]:
    """NaN for each text that is no number under this decimal mark. 12% is 0.12, as in a spreadsheet."""
    values = np.full(len(texts), np.nan)
    plain = matching(texts, rf"^-?\d+(?:[{decimal}]\d+)?(?:[eE][-+]?\d{{1,3}})?$")
    values[plain] = _floats(texts.filter(plain))
    if plain.all():
        return values
    dressed = matching(texts, _pattern(decimal)) & ~plain
    texts = texts.filter(dressed)
    digits = pc.replace_substring_regex(texts, r"^(?:Rs\.|[^\d.,iI])+|(?:kr\.|[^\d.,fFyY]|CHF)+$", "")
    digits = pc.replace_substring_regex(digits, rf"{_GROUPING}|[{'.,'.replace(decimal, '')}]", "")
    signs = np.where(matching(texts, rf"^\D*(?:{_MINUS}|\()|\d[.,]?-"), -1, 1)
    values[dressed] = signs * _floats(digits) / np.where(matching(texts, "%"), 100, 1)
    return values


def _floats(digits: Cells) -> NDArray[np.float64]:
    return np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))


def mixed_units(texts: Cells, values: NDArray[np.float64]) -> Mask:
    """Which numbers are on another scale than the first: in another currency, or without their % sign."""
    counts = np.isfinite(values) & (values != 0)
    if not matching(texts, r"[%\p{Sc}]").any():
        return np.zeros(len(values), bool)
    units = pc.replace_substring_regex(texts, r"[^%\p{Sc}]+", "")
    if not matching(texts, "%").any():
        counts &= np.asarray(pc.not_equal(units, ""))
    others: Mask = counts & np.asarray(pc.not_equal(units, units[int(counts.argmax())]))
    return others
