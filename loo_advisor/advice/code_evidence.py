"""What rules about tables report when a script shows the fault by itself, with no table."""

from typing import NamedTuple

from loo_advisor.advice.rule import Problem
from loo_advisor.core.code import DependenceKind
from loo_advisor.core.design import Design
from loo_advisor.core.record import Severity
from loo_advisor.core.report import Related


class _Wording(NamedTuple):
    code: str
    severity: Severity
    label: str
    """Of the line that makes the tie, where there is one."""
    message: str
    fix: str


_SPLIT_BY_COLUMN = (
    "split with GroupKFold or GroupShuffleSplit, and pass {!r} as groups. "
    "If you will predict for these same ones, add `# loo-advisor: ignore[LOO101]`."
)
_WORDING: dict[DependenceKind, _Wording] = {
    "entity": _Wording(
        "LOO101",
        "warning",
        "grouped here",
        "The script groups its rows by {}, and then splits them by row. One entity's rows fall on both sides.",
        _SPLIT_BY_COLUMN,
    ),
    "preview": _Wording(
        "LOO101",
        "warning",
        "shown here",
        "The notebook's output shows several rows of one subject or recording in {}, and the split then shuffles them. "
        "One entity's rows fall on both sides.",
        "take each row's subject or recording from {!r}, and pass it as groups to GroupKFold or GroupShuffleSplit. "
        "If you will predict for these same ones, add `# loo-advisor: ignore[LOO101]`.",
    ),
    "subjects": _Wording(
        "LOO101",
        "warning",
        "pooled here",
        "The loop over {} pools many rows of each subject, and the split then shuffles them. One subject's rows fall "
        "on both sides.",
        "record {} for each row, and pass it as groups to GroupKFold or GroupShuffleSplit. "
        "If you will predict for these same ones, add `# loo-advisor: ignore[LOO101]`.",
    ),
    "repeats": _Wording(
        "LOO101",
        "warning",
        "",
        "The script drops {} and a column that numbers each one's repeats, and then splits by row. One subject's rows "
        "fall on both sides.",
        _SPLIT_BY_COLUMN,
    ),
    "pieces": _Wording(
        "LOO101",
        "warning",
        "pooled here",
        "Each recording is cut into several rows, and the split then shuffles them. One recording's rows fall on both "
        "sides.",
        "note each row's recording, and pass it as groups to GroupKFold or GroupShuffleSplit.",
    ),
    "lags": _Wording(
        "LOO102",
        "warning",
        "made here",
        "{} treats the rows as a series, and the split then shuffles them. The model trains on the rows just before "
        "and after each test row, which share its values.",
        "keep the rows in order and test on later ones, with TimeSeriesSplit or shuffle=False.",
    ),
    "look-ahead": _Wording(
        "LOO102",
        "error",
        "made here",
        "An input comes from {}, which reads later rows. They are not known when the prediction is made.",
        "build inputs from earlier rows only: shift by a positive number, and do not centre windows.",
    ),
    "label-horizon": _Wording(
        "LOO102",
        "warning",
        "made here",
        "The target comes from {}, and the split leaves a shorter gap. The last training labels lie in the test "
        "period.",
        "give TimeSeriesSplit a gap as long as the target looks ahead.",
    ),
    "windows": _Wording(
        "LOO104",
        "warning",
        "cut here",
        "The rows are {} that overlap, and the split shuffles them. A test window shares most of its samples with "
        "training windows.",
        "split by recording or by time first, and cut the windows from each side.",
    ),
    "row-number": _Wording(
        "LOO105",
        "warning",
        "numbered here",
        "The input {} counts the rows. A model can learn the order of the file from it, and new rows have no such "
        "order.",
        "leave {} out of the inputs.",
    ),
    "target": _Wording(
        "LOO106",
        "error",
        "",
        "The target {} is itself among the inputs. The score only shows that the model can copy it.",
        "leave {} out of the inputs.",
    ),
    "source": _Wording(
        "LOO106",
        "error",
        "made here",
        "The target is computed from {}, which is among the inputs. The score only shows that the model can redo that.",
        "leave {} out of the inputs.",
    ),
    "derived": _Wording(
        "LOO106",
        "error",
        "made here",
        "The input {} is computed from the target, which is not known when the prediction is made.",
        "leave {} out of the inputs.",
    ),
}
_ABOUT_A_COLUMN = ("entity", "preview", "repeats", "row-number", "target", "source", "derived")
_SETTLED_BY_THE_TABLE = ("entity", "preview", "repeats")
"""Only a guess from a name, which the table's own rows can confirm or refute."""
_SETTLED_BY_THE_GOAL = ("entity", "preview", "repeats", "subjects", "pieces", "lags", "windows")


def problems_in_code(code: str, design: Design) -> list[Problem]:
    """The findings of the rule with this code that rest on the script alone."""
    problems = []
    for found in design.code.dependences if design.code else ():
        wording = _WORDING[found.kind]
        if wording.code != code or (design.data and found.kind in _SETTLED_BY_THE_TABLE):
            continue
        if design.options.unseen == "row" and found.kind in _SETTLED_BY_THE_GOAL:
            continue
        problems.append(
            Problem(
                wording.severity,
                wording.message.format(found.subject),
                wording.fix.format(found.subject),
                columns=(found.subject,) if found.kind in _ABOUT_A_COLUMN else (),
                related=(Related(label=wording.label, location=found.location),) if found.location else (),
            )
        )
    return problems
