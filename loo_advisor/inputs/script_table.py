"""Adds the facts of the table that a script reads to the script's design."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from loo_advisor.advice.folds import folds_of
from loo_advisor.concepts.names import PEOPLE, PLACE, names_an_entity, names_an_id, says_only
from loo_advisor.concepts.schemes import SCHEME_OF_SPLITTER, scheme_of
from loo_advisor.core.code import TableUse
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import READING_OPTIONS, ROLE_OPTIONS, Options
from loo_advisor.core.profile import Duplicates, Grouping, Profile
from loo_advisor.core.target_facts import TargetFormula
from loo_advisor.inputs.plans import task_of
from loo_advisor.inputs.profile import PROFILE_SUFFIX, StaleProfileError, stored_facts
from loo_advisor.scripts.project import Project

if TYPE_CHECKING:
    from loo_advisor.tables.table import Table

_HELD_TO = ("group", "group_pattern", "time", "coordinates", "unseen", "horizon", "gap", *READING_OPTIONS)
"""What a configured design says of its table holds for every script that reads it."""


class ConfiguredTable(NamedTuple):
    profile: Path | None
    options: Options


class Inspection(NamedTuple):
    facts: Profile | None
    notices: tuple[str, ...] = ()


class ScriptTables:
    """Inspects a table once for each set of roles, however many scripts read it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._read = lru_cache(maxsize=2)(_read)
        self._audit = lru_cache(maxsize=None)(self._audit_of)
        self._inspect = lru_cache(maxsize=None)(self._inspection)
        self._places = lru_cache(maxsize=None)(self._places_of)

    def added_to(
        self, design: Design, script: Path, configured: Mapping[Path, ConfiguredTable]
    ) -> tuple[Design, tuple[str, ...]]:
        """The design with its table's facts, if there are any, and the notices from reading it."""
        use = design.code and design.code.table
        if not use or not (path := self._find(use.path, script, configured)):
            return design, ()
        known = configured.get(path) or ConfiguredTable(None, Options())
        declared = Options().replace(**_given(known.options, _HELD_TO))
        try:
            use, holds_target = self._with_names(use, path, declared)
        except AdvisorError as error:
            return design, (f"{path.name} was not inspected: {error}",)
        roles = _roles(use, declared, design)
        data, notices = self._inspect(path, known, roles)
        if data and use.options.group and _names_rows(data, use.options.group[0]):
            # Groups of one row each keep nothing together.
            use = use.replace(options=use.options.replace(group=(), drop=(*use.options.drop, *use.options.group)))
            roles = _roles(use, declared, design)
            data, notices = self._inspect(path, known, roles)
            design = design.replace(
                plan=design.plan.replace(scheme=SCHEME_OF_SPLITTER["KFold"].name, groups_passed=False)
            )
        if data and not use.inputs_known:
            data = _for_inputs(data, set()).replace(features=data.features)
        if data and not use.has_copies:
            data = data.replace(duplicates=None)
        if data and not roles.target:  # the classes of a target that is not named look like entities
            named = (each for each in data.groups if each.origin == "declared" or names_an_entity(each.column))
            data = data.replace(groups=tuple(named))
        if data:
            data = _with_open_questions(data, roles, use.inputs_known)
        is_said = design.code and any(each.kind == "target" for each in design.code.dependences)
        if data and data.target and holds_target and not is_said:
            itself = TargetFormula(columns=(data.target,), formula="itself among the inputs")
            data = data.replace(target_formulas=(itself, *data.target_formulas))
        design = design.replace(data=data, options=design.options.replace(**_given(roles, (*_HELD_TO, *ROLE_OPTIONS))))
        test = use.test_path and self._find(use.test_path, script, configured)
        if data and test and test != path and (audited := self._audit(path, test, roles)):
            return design.replace(folds=audited.folds, audit=audited.audit, data=_entities_of(audited, data)), notices
        return design.replace(folds=_folds(design, use) or design.folds), notices

    def _find(self, written: str, script: Path, configured: Mapping[Path, ConfiguredTable]) -> Path | None:
        folder = script.resolve().parent
        for path, is_there in self._places(written, folder):
            if is_there or (path in configured and _is_stored(path, configured[path], self._project.root_of(folder))):
                return path
        return None

    def _places_of(self, written: str, folder: Path) -> list[tuple[Path, bool]]:
        """The project's paths that this one may mean, and whether each holds a table or its profile.

        A relative path counts from the script's folder, or from where scripts are usually started. A path on its
        author's machine, such as Colab's, means the project's file whose path ends in the same way. Failing these,
        it is the project's only file of that name, unless the script puts it in another of the project's folders.
        """
        if "\0" in written:
            return []
        root = self._project.root_of(folder)
        named = PureWindowsPath(written)  # it reads both kinds of slash
        meant = folder / named.as_posix()
        is_foreign = (named.anchor and not Path(written).is_absolute()) or not meant.resolve().is_relative_to(root)
        is_foreign = is_foreign and not os.access(meant, os.F_OK)
        endings = [Path(named.as_posix())]
        if is_foreign and named.anchor:
            endings += [Path(*named.parts[start:]) for start in range(1, len(named.parts))]
        paths = dict.fromkeys((base / ending).resolve() for ending in endings for base in (folder, root, Path.cwd()))
        places = [(path, path.is_file() or _is_stored(path, None, root)) for path in paths if path.is_relative_to(root)]
        moved = None if any(is_there for _, is_there in places) else self._project.only_file_named(named.name, root)
        if moved and (is_foreign or moved.parts[-len(named.parts) :] == named.parts):
            places.append((moved, True))
        return places

    def _with_names(self, use: TableUse, path: Path, declared: Options) -> tuple[TableUse, bool]:
        """The use with names for the columns that it picks by position or type, and whether the target is an input."""
        is_picked = use.input_span is not None or use.numbers_only
        if not (is_picked or use.renamed or use.target_position is not None) or not path.is_file():
            return use, False
        roles = use.options.replace(target=None, group=()) if use.renamed else use.options
        frame = self._read(path, _reading(declared.overridden_by(roles))).frame
        use = _in_the_files_names(use, [*frame.columns])
        names = [name for name in frame.columns if name not in use.options.drop]
        target = use.options.target
        if use.target_position is not None and -len(names) <= use.target_position < len(names):
            target = names[use.target_position]
        use = use.replace(options=use.options.replace(target=target))
        if not is_picked:
            return use, False
        inputs = names[slice(*use.input_span)] if use.input_span else [*frame[names].select_dtypes("number")]
        options = use.options.replace(features=tuple(name for name in inputs if name != target), drop=())
        return use.replace(options=options, inputs_known=bool(options.features)), target in inputs

    def _inspection(self, path: Path, known: ConfiguredTable, roles: Options) -> Inspection:
        notices: tuple[str, ...] = ()
        try:
            if profile := _profile_of(path, known):
                try:  # the entities and the time axis hold whichever inputs the script picks
                    facts = stored_facts(profile, _reading(roles), path, known.options if known.profile else None)
                    return Inspection(_for_inputs(facts, set(roles.features or facts.features) - set(roles.drop)))
                except StaleProfileError as stale:
                    notices = (f"{stale} Profile it again.",)
            if not path.is_file():
                return Inspection(None, notices)
            from loo_advisor.tables.profiling import build_dataset

            table = self._read(path, _reading(roles))
            return Inspection(build_dataset(table, _dropping_what_is_there(roles, table)).profile, notices)
        except AdvisorError as error:  # the script may make the very column that is missing
            return Inspection(None, (f"{path.name} was not inspected: {error}",))

    def _audit_of(self, train: Path, test: Path, roles: Options) -> Design | None:
        """The design of a split that comes as two tables, if they can be read as one."""
        from loo_advisor.inputs.request import Request
        from loo_advisor.inputs.table import load_table

        try:
            roles = _dropping_what_is_there(roles, self._read(train, _reading(roles))) if roles.drop else roles
            return load_table(Request(str(train), roles.replace(test=str(test)))).design
        except AdvisorError:
            return None


def _in_the_files_names(use: TableUse, header: list[str]) -> TableUse:
    positions: dict[str | int, str] = dict(enumerate(header))
    in_file = {name: positions.get(old, str(old)) for name, old in use.renamed}
    roles = use.options
    lists = {
        key: tuple(in_file.get(name, name) for name in getattr(roles, key)) for key in ("features", "drop", "group")
    }
    return use.replace(options=roles.replace(target=in_file.get(roles.target or "", roles.target), **lists))


def _read(path: Path, options: Options) -> "Table":
    from loo_advisor.tables.reading import read_table

    return read_table(path, options)


def _dropping_what_is_there(roles: Options, table: "Table") -> Options:
    """A script may leave out names that this file does not have."""
    from loo_advisor.tables.columns import is_named

    header = table.frame.columns
    there = (name for name in roles.drop if name in header or any(is_named(column, [name]) for column in header))
    return roles.replace(drop=tuple(there))


def _entities_of(audited: Design, training: Profile) -> Profile:
    """The training table's facts, with the entities and the time that the two tables show together."""
    both = audited.data or training
    return training.replace(
        groups=both.groups, linked=both.linked, time=both.time, duplicates=_only_exact(both.duplicates)
    )


def _given(options: Options, keys: tuple[str, ...]) -> dict[str, object]:
    return {key: value for key in keys if (value := getattr(options, key))}


def _reading(roles: Options) -> Options:
    """Reading heeds the roles too, but not which columns are inputs."""
    return roles.replace(features=(), drop=())


def _roles(use: TableUse, declared: Options, design: Design) -> Options:
    roles = declared.overridden_by(use.options)
    groups = tuple(dict.fromkeys((*use.options.group, *declared.group)))
    roles = roles.replace(group=groups, group_pattern=declared.group_pattern if groups == declared.group else None)
    roles = roles.replace(drop=tuple(name for name in roles.drop if name not in (*roles.group, *roles.time)))
    try:
        return roles.replace(task=task_of(roles, design.plan.metrics, design.plan.models))
    except AdvisorError:
        return roles


def _with_open_questions(data: Profile, roles: Options, inputs_known: bool) -> Profile:
    """The profile in which guesses are only questions, unless the script bears them out.

    A place, a setting or an entity that the model is given may well be the same in use, and so may near copies, such
    as analogues. Dates show no forecast unless they, or earlier targets, are inputs.
    """

    def is_input(name: str) -> bool:
        return inputs_known and (name in roles.features if roles.features else name not in roles.drop)

    def may_recur(entity: Grouping) -> bool:
        if any(names_an_id(name) or says_only(name, PEOPLE) for name in entity.columns):
            return False
        return bool(entity.parts) or is_input(entity.column) or says_only(entity.column, PLACE)

    doubted = {each.column for each in data.groups if each.origin == "inferred" and may_recur(each)}
    time = data.time
    if time and time.origin == "inferred" and not (data.target_lags or any(map(is_input, time.columns))):
        time = time.replace(origin="possible")
    return data.replace(
        duplicates=_only_exact(data.duplicates),
        groups=tuple(each.replace(origin="possible") if each.column in doubted else each for each in data.groups),
        identifiers=tuple(each for each in data.identifiers if each.column not in doubted),
        time=time,
    )


def _only_exact(duplicates: Duplicates | None) -> Duplicates | None:
    """With near copies as a question."""
    if duplicates and not duplicates.exact:
        return duplicates.replace(sets=duplicates.sets.replace(origin="possible"))
    return duplicates


def _names_rows(data: Profile, column: str) -> bool:
    return any(each.column == column and not each.repeated_rows for each in data.groups)


def _folds(design: Design, use: TableUse) -> FoldFacts | None:
    """What the script's folds do that their scheme alone does not tell."""
    data, scheme = design.data, scheme_of(design.plan)
    if not data or not design.code:
        return None
    if scheme.by_group and use.options.group and len(data.declared) > 1:
        own = data.declared[0]
        split = [each.column for each in data.declared[1:] if each.column not in own.keeps_whole]
        return folds_of(design).replace(split_groupings=tuple(split))
    cuts_in_file_order = use.in_file_order and not design.code.shuffles and scheme.selectable and scheme.shuffles
    if (
        cuts_in_file_order
        and data.sorted_by_target
        and data.class_counts
        and not (scheme.stratified or scheme.by_group)
    ):
        folds = folds_of(design)
        return folds.replace(train_lacks_class=data.class_counts[-1] <= (folds.smallest_test or 0) or None)
    return None


def _for_inputs(facts: Profile, inputs: set[str]) -> Profile:
    """Without the facts about columns that are not among these inputs."""
    return facts.replace(
        features=tuple(name for name in facts.features if name in inputs),
        identifiers=tuple(each for each in facts.identifiers if each.column in inputs),
        target_formulas=tuple(each for each in facts.target_formulas if inputs.issuperset(each.columns)),
        target_lags=tuple(each for each in facts.target_lags if each.column in inputs),
        censoring=facts.censoring if facts.censoring and facts.censoring.duration in {*inputs, facts.target} else None,
        missing_codes=tuple(each for each in facts.missing_codes if each.column in inputs),
        lone_levels=tuple(name for name in facts.lone_levels if name in inputs),
    )


def _is_stored(path: Path, known: ConfiguredTable | None, root: Path) -> bool:
    profile = _profile_of(path, known)
    return profile is not None and profile.resolve().is_relative_to(root)


def _profile_of(table: Path, known: ConfiguredTable | None) -> Path | None:
    profile = (known and known.profile) or default_profile_path(table)
    return profile if profile.is_file() else None


def default_profile_path(table: Path) -> Path:
    return table.parent / (Path(table.name.removesuffix(".gz")).stem + PROFILE_SUFFIX)
