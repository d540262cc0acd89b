"""Following imports into the project's own files. They are parsed and followed like the script, never run."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from loo_advisor.core.errors import AdvisorError
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.flow import dispatch
from loo_advisor.scripts.flow.statements import Frame, Statements
from loo_advisor.scripts.library.registry import known_packages
from loo_advisor.scripts.operations import files
from loo_advisor.scripts.project import MOST_BORROWED_CODE, MOST_MODULES, MOST_WRITERS, Project
from loo_advisor.scripts.source import Cell
from loo_advisor.scripts.values import Const, Imported, Instance, Module, ModuleMember, Scope

MOST_IMPORT_DEPTH = 40
"""In levels of nesting. A module that is first used below this is not read."""
STEPS_PER_CHARACTER = 2


class Modules(Statements):
    def __init__(self, path: Path, step_limit: int, project: Project) -> None:
        super().__init__(path, step_limit)
        self.project = project
        self.modules: dict[Path, Scope] = {self.resolved_path: self.scope}
        self.followed: dict[Path, list[Cell]] = {}
        self.notices: list[str] = []
        self._borrowed = 0
        self._run_as_scripts: set[Path] = set()

    def imported(self, name: str, level: int = 0) -> Imported | Module:
        """A library that has handlers is never looked for in the project, where a script may share its name."""
        is_library = not level and name.partition(".")[0] in known_packages()
        folder = (self.module or self.resolved_path).parent
        path = None if is_library else self.project.find_module(name, folder, level, self.import_paths)
        return Module(path) if path and path != (self.module or self.resolved_path) else Imported("." * level + name)

    def member_of(self, module: Module, name: str) -> Value:
        self.descend()
        found = self._defined_in(module, name)
        if not found and (module.path.name == "__init__.py" or not module.path.suffix):
            package = module.path.parent if module.path.suffix else module.path
            path = self.project.find_module(name, package, 1)
            found = Module(path) if path else None
        self.depth -= 1
        return found or Imported(f".{module.path.stem}.{name}")

    def _defined_in(self, module: Module, name: str) -> Value | None:
        if not (scope := self._scope_of(module)):
            return None
        found = scope.names.get(name)
        if isinstance(found, ModuleMember):
            del scope.names[name]  # so that a cycle of imports ends
            found = scope.names[name] = self.member_of(found.module, found.name)
        return found or self.starred(scope, name)

    def starred(self, scope: Scope, name: str) -> Value | None:
        modules, scope.star_imports = scope.star_imports, []  # so that a cycle of imports ends
        candidates = (self._defined_in(each, name) for each in reversed(modules) if isinstance(each, Module))
        found = next(filter(None, candidates), None)
        scope.star_imports = modules
        return found

    def from_library(self, name: str) -> Imported | None:
        """A name that only `from library import *` can have bound, or `%run`, or a cell that is gone."""
        starred = [each.path for each in self.scope.outermost.star_imports if isinstance(each, Imported)]
        library = dispatch.likely_module(name, starred)
        return Imported(f"{library}.{name}") if library else None

    def _scope_of(self, module: Module) -> Scope | None:
        if module.path not in self.modules and module.path.suffix:
            self.follow(module.path, module.path.stem)
        return self.modules.get(module.path)

    def follow(self, path: Path, name: str) -> None:
        """Go through another file from the top. What it evaluates on the way is reported with that file."""
        if len(self.modules) > MOST_MODULES or self.depth > MOST_IMPORT_DEPTH or self.is_over_allowance:
            return
        scope = self.modules[path] = Scope(
            names={"__file__": Const(path.as_posix()), "__name__": Const(name)}, module=path
        )
        try:
            cells, _, fault = self.project.read(path)
        except AdvisorError:
            self.notices.append(f"{path.name} was not followed, because it cannot be read as Python.")
            return
        if fault:
            self.notices.append(f"{path.name} was only partly followed, because some of it cannot be read as Python.")
        size = sum(len(cell.text) for cell in cells)
        if self._borrowed + size > MOST_BORROWED_CODE:
            return
        self._borrowed += size
        self.followed[path] = cells
        self.step_limit += STEPS_PER_CHARACTER * size
        outer = self.evaluations, self.loops, self.control, self.journal
        self.evaluations, self.loops, self.control, self.journal = {}, (), frozenset(), None
        with self.visiting(scope, Frame()):
            for cell in cells:
                self.cell = cell.number
                self.run(cell.tree.body)
        self.evaluations, self.loops, self.control, self.journal = outer

    def saved_elsewhere(self, name: str) -> Value | None:
        writers = (path for path in self.project.writers(name, self.resolved_path.parent) if path != self.resolved_path)
        for path in islice(writers, MOST_WRITERS):
            if path not in self._run_as_scripts and not files.saved_as(self.saved, name):
                self._run_as_scripts.add(path)  # one that was imported has not yet run its main block
                reader = self.script, self.folder
                self.script, self.folder = path, "."
                self.follow(path, "__main__")
                self.script, self.folder = reader
        value = files.saved_as(self.saved, name)
        return None if isinstance(value, Instance) else value

    @contextmanager
    def visiting(self, scope: Scope, frame: Frame) -> Iterator[None]:
        outer = self.scope, self.frame, self.cell, self.line, self.module, self.caller
        module = scope.outermost.module
        self.caller = (self.caller or self.place) if module else None
        self.scope, self.frame, self.module = scope, frame, module
        yield
        self.scope, self.frame, self.cell, self.line, self.module, self.caller = outer
