"""What a column's name suggests. A name is matched by whole words, and is only ever a hint."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|#")


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ID = _vocabulary("id ids uid uuid guid identifier key")
_LABEL = _vocabulary("no nr num number code name index idx label #")
_ROW = _vocabulary(
    "unnamed index idx row rows rowname rownames obs observation record serial seq sequence case no nr #"
)
_ENTITY = _vocabulary(
    """subject subj patient participant person individual respondent volunteer donor child infant baby mother
    student pupil teacher worker employee physician doctor rater judge speaker writer author player athlete driver
    user customer client member account household family couple animal mouse rat dog cow bird plant tree litter herd
    school classroom hospital clinic center centre site lab laboratory firm company store shop branch team
    country state county city town village district station plot field farm well cluster
    device machine engine sensor vehicle unit batch lot specimen sample session ticker"""
)
_GLUED_ID = re.compile(rf"(?:[bcdfghjkmnpstu]|{'|'.join(sorted(_ENTITY | _ROW - {'#'}))})(?:id|no|nr|num|code|name)")
_AMOUNT = _vocabulary("n count total of per mean avg age size years months days rate score")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`userID2` and `user_id` both give ("user", "id")."""
    return tuple(word.lower() for word in _WORD.findall(name))


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def names_an_id(name: str) -> bool:
    """Such as id, user_id, patientno or "Well Name", but not number_of_patients."""
    parts = words(name)
    if not parts or mentions(name, _AMOUNT):
        return False
    if parts[0] == "id" or parts[-1] in _ID or _GLUED_ID.fullmatch(parts[-1]):
        return True
    return len(parts) > 1 and parts[-1] in _LABEL and parts[-2] in _ENTITY


def names_an_entity(name: str) -> bool:
    parts = words(name)
    return names_an_id(name) or (len(parts) == 1 and parts[0] in _ENTITY)


def names_a_row(name: str) -> bool:
    """Such as "Unnamed: 0", Obs or row_number."""
    return not name.strip() or (mentions(name, _ROW) and _ROW.union(_LABEL).issuperset(words(name)))
