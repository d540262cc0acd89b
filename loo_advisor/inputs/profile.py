"""Saved profiles: a table's facts without its values, and checking a plan against them."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from loo_advisor.advice.engine import judge
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import READING_OPTIONS, ROLE_OPTIONS, Options
from loo_advisor.core.profile import Grouping, Profile
from loo_advisor.core.record import Location, Record, Task
from loo_advisor.core.report import NO_DATA, Verdict
from loo_advisor.inputs.plans import lacking, plan_of, task_of

PROFILE_SUFFIX = ".profile.json"
FORMAT_VERSION = 2
LARGEST_PROFILE = 64 * 2**20
"""A million column names fit in this many bytes."""
_CHUNK = 2**20
_ROLES = (*ROLE_OPTIONS, "coordinates", "sample_weight")


class SavedProfile(Record):
    version: int
    fingerprint: str | None
    """Of the file's bytes and the options that it was read with."""
    roles: dict[str, Any]
    """The options that it was made with."""
    fold_column: str | None = None
    folds: FoldFacts | None = None
    """What the folds of `fold_column`, a `--cv` value, do."""
    facts: Profile


class StaleProfileError(AdvisorError):
    """A profile cannot stand in for its table. Where the table is at hand, callers check that and pass this on."""

    def __init__(self, profile: Path, cause: str) -> None:
        super().__init__(f"{profile} is stale: {cause}.")


def stored_facts(profile: Path, options: Options, table: Path | None = None, reading: Options | None = None) -> Profile:
    """The facts in a profile under these options. Raises StaleProfileError if it cannot answer for them.

    That is so if it was made with other roles or, where `table` exists, from other data. `reading` holds the options
    that the table is read with, if they are not in `options`.
    """
    saved = load_profile(profile)
    if table and table.is_file():
        # Format 1 took the bytes as they were, with the line ends of whichever machine wrote it.
        line_ends = (b"\n", None, b"\r\n") if saved.facts.outdated else (b"\n",)
        if not any(saved.fingerprint == _fingerprint(table, reading or options, end) for end in line_ends):
            raise StaleProfileError(profile, f"{table.name}, or how it is read, has changed")
    if role := _other_role(saved, options):
        raise StaleProfileError(profile, f"it was made with another --{role.replace('_', '-')}")
    return _confirmed(saved.facts, options)


def _fingerprint(table: Path, options: Options, line_end: bytes | None = b"\n") -> str:
    """A hash of the file and of how it is read. Git may change line ends on checkout, so they are made alike."""
    digest = hashlib.sha256()
    try:
        with table.open("rb") as file:
            while chunk := file.read(_CHUNK):
                chunk += file.read(1) if chunk.endswith(b"\r") else b""
                if line_end and (line_end != b"\n" or b"\r" in chunk):
                    chunk = chunk.replace(b"\r\n", b"\n").replace(b"\n", line_end)
                digest.update(chunk)
    except OSError as error:
        raise AdvisorError(f"{table}: {error.strerror}.") from error
    reading = options.model_dump(include=set(READING_OPTIONS), exclude_defaults=True)
    digest.update(json.dumps(reading, sort_keys=True).encode())
    return digest.hexdigest()


def profile_text(design: Design, facts: Profile) -> str:
    """The JSON of a profile: one fact a line and defaults left out, so that a diff shows what changed in the data."""
    options, table = design.options, Path(design.location.path)
    saved = SavedProfile(
        version=FORMAT_VERSION,
        fingerprint=_fingerprint(table, options) if table.is_file() else None,
        roles=options.model_dump(mode="json", include=set(_ROLES), exclude_defaults=True),
        fold_column=options.cv if design.folds else None,
        folds=design.folds,
        facts=facts.replace(missing_codes=tuple(code.replace(code=None) for code in facts.missing_codes)),
    )
    return saved.model_dump_json(indent=2, exclude_defaults=True) + "\n"


def load_profile(path: Path) -> SavedProfile:
    try:
        if path.stat().st_size > LARGEST_PROFILE:
            raise AdvisorError(f"{path}: too large for a profile; the limit is {LARGEST_PROFILE >> 20} MB.")
        content = json.loads(path.read_bytes())
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise AdvisorError(f"{path}: a newer loo-advisor wrote this profile. Upgrade, or profile the table again.")
        saved = SavedProfile.model_validate(content)
    except OSError as error:
        raise AdvisorError(f"{path}: {error.strerror}.") from error
    except ValidationError as invalid:
        first = invalid.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise AdvisorError(f"{path}: not a valid profile ({cause}). Profile the table again.") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise AdvisorError(f"{path}: not a valid profile ({error}). Profile the table again.") from None
    return saved.replace(facts=saved.facts.replace(outdated=saved.version < FORMAT_VERSION))


def _spelling(value: Any) -> set[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return {part.strip().casefold() for item in items if item for part in str(item).split(",")}


def _other_role(saved: SavedProfile, options: Options) -> str | None:
    """The first option that names other columns than the profile was made with, or than it found."""
    facts = saved.facts
    main = next(iter(facts.entities), None)
    found = {
        "target": facts.target,
        # A column that holds the entity inside an ID is another grouping without its pattern.
        "group": main and (options.group_pattern or not main.pattern) and main.column,
        "group_pattern": main and main.pattern,
        "time": facts.calendar and facts.calendar.columns,
        "coordinates": facts.space and facts.space.columns,
        "features": facts.features,
    }
    for role in (role for role in (ROLE_OPTIONS if facts.outdated else _ROLES) if role != "task"):
        wanted = _spelling(getattr(options, role))
        if wanted and wanted not in (_spelling(saved.roles.get(role)), _spelling(found.get(role))):
            return role
    return None


def _confirmed(facts: Profile, options: Options) -> Profile:
    """The facts for the task that was asked for. Naming what was inferred declares it."""
    if options.task and options.task != facts.task:
        facts = _for_other_task(facts, options.task)
    if options.group and facts.entities:
        facts = facts.replace(groups=(facts.groups[0].replace(origin="declared"), *facts.groups[1:]))
    if options.time and facts.time:
        facts = facts.replace(time=facts.time.replace(origin="declared"))
    if options.coordinates and facts.space:
        facts = facts.replace(space=facts.space.replace(origin="declared"))
    return facts


def _for_other_task(facts: Profile, task: Task) -> Profile:
    """Entities, time and copies hold for either task. Class counts do not, so rules that need them say so."""

    def classless(grouping: Grouping) -> Grouping:
        return grouping.replace(per_class=(), lacking_a_class=0)

    return facts.replace(
        task=task,
        class_counts=(),
        groups=tuple(map(classless, facts.groups)),
        linked=facts.linked and classless(facts.linked),
        time=facts.time and facts.time.replace(class_gaps=(), all_classes_after=0),
        duplicates=facts.duplicates and facts.duplicates.replace(sets=classless(facts.duplicates.sets)),
    )


def is_profile(data: object) -> bool:
    """By its name or, for one that was saved under another, by how it starts."""
    if not isinstance(data, str | os.PathLike):
        return False
    path = Path(data)
    if path.suffix != ".json" or path.name.endswith(PROFILE_SUFFIX) or not path.is_file():
        return path.name.endswith(PROFILE_SUFFIX)
    with path.open("rb") as file:
        return bool(re.match(rb'\s*{\s*"version":\s*\d+,\s*"fingerprint"', file.read(100)))


def check_profile(path: str | Path, options: Options) -> Verdict:
    plan = plan_of(options)
    design = Design(location=Location(path=str(path)), options=options, plan=plan)
    try:
        facts = stored_facts(Path(path), options.replace(task=task_of(options, plan.metrics, plan.models)))
    except StaleProfileError as stale:
        return _without_data(design, f"{stale} The data was not checked.")
    if problem := lacking(options, plan, facts):
        if facts.outdated and (options.unseen == "area" or "space" in scheme_of(plan).axes):
            return _without_data(design, f"{path} holds no positions, as it is of format 1. The data was not checked.")
        raise AdvisorError(f"{path}: {problem} Then profile again.")
    saved = load_profile(Path(path))
    folds = saved.folds if _spelling(saved.fold_column) == _spelling(options.cv) else None
    return judge(design.replace(data=facts, folds=folds))


def _without_data(design: Design, notice: str) -> Verdict:
    verdict = judge(design)
    not_checked = (
        entry.replace(reason="profile again") if entry.reason == NO_DATA else entry for entry in verdict.not_checked
    )
    return verdict.replace(not_checked=tuple(not_checked), notices=(notice,))
