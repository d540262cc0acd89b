"""Datasets, which hold the inputs and their labels together."""

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Position, Value
from loo_advisor.scripts.facts import Loop
from loo_advisor.scripts.marks import NetworkOutput, Ordered, Varies
from loo_advisor.scripts.values import Instance, Items, all_marks, constant, is_given, only, without


def labelled(inputs: Value | None, target: Value | None) -> Data:
    """A library's dataset."""
    rows, labels = (each.but(marks=without(each.marks, NetworkOutput)) for each in map(as_data, (inputs, target)))
    return rows.but(labels=labels if is_given(target) else None)


def rows_in_folder(path: Value | None) -> Data:
    """Pictures in a folder for each class. One path, however often it is read, holds the same rows."""
    source = constant(path, str) or path or object()
    return labelled(Data(sources=frozenset([source]), marks=all_marks(path)), Data())


def rows_of_dataset(context: Context, dataset: Value | None) -> Data:
    """Those of the script's own class are what it returns for a typical index."""
    if not isinstance(dataset, Instance):
        return as_data(dataset)
    if dataset.rows is None:
        items = Loop(makes_rows=True)
        with context.inside(items):
            index = Data("positions", frozenset(), position=Position(1, 0), marks=frozenset([Varies(items)]))
            item = context.call(context.method_of(dataset, "__getitem__"), [index], {})
        inputs, *rest = item.items if isinstance(item, Items) and item.items else [item]
        given = [each for each in dataset.given if isinstance(each, Data | Items) and as_data(each).has_rows]
        whole = as_data(given[0]) if given else Data()
        # A word such as "test", or a list of subjects, may tell it which rows to keep.
        hints = (each if isinstance(each, Items) else constant(each, str) for each in dataset.given)
        if wanted := tuple(filter(None, hints)):
            whole = some_rows(whole, wanted).but(table=whole.table)
        rows = whole.but(marks=whole.marks | frozenset(only(Ordered, all_marks(inputs))))
        dataset.rows = labelled(rows, rest[-1] if rest else None)
    return dataset.rows
