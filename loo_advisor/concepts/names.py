"""What a column's name suggests. A name is matched by whole words, and is only ever a hint."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|#")
_GLUED_TIME = re.compile(r"(hour|day|week|month|quarter)(of)(day|week|month|year)|(first|last|next|due|end)(\w*date)")


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


AMOUNT = _vocabulary(
    "n count total amount of per mean avg age size years months days rate score rating decile percentile quantile"
)
CATEGORY = _vocabulary("type kind category class label status species treatment condition arm level grade diagnosis")
POSTCODE = _vocabulary("zip zipcode postcode postal")
PLACE = _vocabulary("country state province county city town village district")
PEOPLE = _vocabulary("subject subj patient participant speaker person animal")
UNIT = _vocabulary(
    """subject subj patient participant person individual respondent volunteer donor child infant baby mother
    student pupil teacher worker employee physician doctor rater judge speaker writer author player athlete driver
    user visitor reviewer customer client buyer seller member account household family couple animal mouse rat dog
    cow bird plant tree litter herd school classroom hospital clinic center centre site lab laboratory firm company
    store shop branch team station plot block field farm well cluster device machine engine sensor vehicle unit
    batch specimen session ticker"""
)
YEAR = _vocabulary("year yr yyyy season")
CLOCK = YEAR | _vocabulary("date datetime timestamp ts time t period quarter qtr month week day")
TIME_OF_DAY = _vocabulary("time hour hr minute")
STEP = CLOCK | TIME_OF_DAY | _vocabulary("weekday visit wave occasion trial round cycle step replicate rep dose")
EVENT = _vocabulary("order transaction sale sold purchase invoice trade event visit created posted recorded observed")
LIFE_EVENT = _vocabulary(
    "birth birthdate bdate birthday birthyear born dob built founded joined signup hired hire expiry"
)

_ID = _vocabulary("id ids uid uuid guid identifier")
_LABEL = _vocabulary("no nr nbr num number code key name index idx #")
_ROW = _vocabulary("unnamed index idx row rows names rowname rownames obs observation record serial seq case no nr #")
_OWNERS = UNIT | PLACE | _vocabulary("sample case record")
_GLUED_ID = re.compile(
    rf"[cpsu]id|(?:{'|'.join(sorted(_OWNERS | _ROW))})(?:{'|'.join(sorted(_ID | _LABEL))})"
    r"|\w{2,}(?:[ewxy]|[ceinou]k|[ae]r|[dst]or|[cenrs]t|[eo]d|[ns]s|ea?m|[ou]p|ng|[aoru]n)id"
)
"""The second half takes common endings of a noun before "id", which acid, lipid, valid and carotid do not have."""


@lru_cache(maxsize=2**17)
def words(name: str) -> tuple[str, ...]:
    """`userID2` and `user_id` both give ("user", "id"). Names of times are often glued, as in `weekofyear`."""
    return tuple(part for word in _WORD.findall(name) for part in _unglued(word.lower()))


def _unglued(word: str) -> list[str]:
    match = _GLUED_TIME.fullmatch(word)
    return [part for part in match.groups() if part] if match else [word]


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def says_only(name: str, vocabulary: frozenset[str]) -> bool:
    """Such as "Year" or week_no for words of time, but not year_built."""
    return mentions(name, vocabulary) and all(
        word in vocabulary or word in _LABEL or word in _ID for word in words(name)
    )


def names_an_id(name: str) -> bool:
    """Such as id, user_id, patientno or "Well Name", but not number_of_patients."""
    parts = words(name)
    if not parts or mentions(name, AMOUNT):
        return False
    if parts[0] == "id" or parts[-1] in _ID or _GLUED_ID.fullmatch(parts[-1]):
        return True
    return len(parts) > 1 and parts[-1] in _LABEL and parts[-2] in _OWNERS


def names_an_entity(name: str) -> bool:
    return names_an_id(name) or says_only(name, _OWNERS)


def names_a_label(name: str) -> bool:
    """Such as HOSPNUM, job_no or "Airport Name", whatever they label. An atomic number is named so too."""
    *before, last = words(name) or ("",)
    return not mentions(name, AMOUNT) and (last in _LABEL if before else last.endswith("num"))


def names_a_date(name: str) -> bool:
    """Such as order_date or RDATE."""
    return any(word.endswith(("date", "datetime", "timestamp")) or word == "dt" for word in words(name))


def names_a_row(name: str) -> bool:
    """Such as "Unnamed: 0", Obs or row_number."""
    return not name.strip() or says_only(name, _ROW)
