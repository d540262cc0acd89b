"""Which rows decide when a fit stops, or which of its epochs is kept."""

from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.operations.catalog import words
from loo_advisor.scripts.operations.datasets import rows_of_dataset
from loo_advisor.scripts.values import Const, Items, constant, contents, is_constant, is_given

_WATCHED = ("eval_set", "valid_sets", "evals", "validation_data", "X_val", "eval_X", "train_split")
"""The arguments of a fit that name data to evaluate as it goes."""
_SWITCHES = words(
    "early_stopping_rounds early_stopping_round early_stopping n_iter_no_change od_wait use_best_model patience"
)


_ON_BY_DEFAULT = {"CatBoost": "use_best_model", "TabNet": "patience"}


def _settings(arguments: dict[str, Value], model: ScriptModel) -> dict[str, Value]:
    return {key.rpartition("__")[2]: value for key, value in (model.settings | arguments).items()}


def watched_data(context: Context, arguments: dict[str, Value], model: ScriptModel) -> tuple[Data, ...]:
    settings = _settings(arguments, model)
    key = next((key for key in _WATCHED if is_given(settings.get(key))), None)
    if key is None:
        return ()
    sets = watched.items if isinstance(watched := settings[key], Items) else [watched]
    if key == "validation_data":  # one pair of inputs and labels
        sets = sets[:1]
    sets = [pair.items[0] if isinstance(pair, Items) and len(pair.items) == 2 else pair for pair in sets]
    # These stop on the last of several sets, and merely log the others.
    sets = sets[-1:] if model.name.startswith(("XGB", "TabNet")) else sets
    return tuple(rows_of_dataset(context, each) for each in sets)


def callbacks(arguments: dict[str, Value], model: ScriptModel, *names: str) -> list[ScriptModel]:
    """The callbacks of these classes that go by a validation score."""
    given = _settings(arguments, model).get("callbacks")
    return [
        leaf
        for leaf, _ in (contents(given) if given else ())
        if isinstance(leaf, ScriptModel) and leaf.name in names
        if (constant(monitor := leaf.settings.get("monitor"), str) or "val").startswith("val")
        if not is_constant(monitor, None)
    ]


def stopping_data(context: Context, arguments: dict[str, Value], model: ScriptModel) -> tuple[Data, ...]:
    """The data that decides when a fit stops. Without early stopping, an evaluation set is only logged."""
    settings = _settings(arguments, model)
    is_on = any(not _is_off(settings[key]) for key in _SWITCHES if key in settings)
    keeps_best = any(model.name.startswith(name) and key not in settings for name, key in _ON_BY_DEFAULT.items())
    stoppers = callbacks(arguments, model, "early_stopping", "EarlyStopping")
    stops = is_on or keeps_best or any(_can_act(each, constant(settings.get("epochs"), int)) for each in stoppers)
    return watched_data(context, arguments, model) if stops else ()


def _can_act(stopper: ScriptModel, epochs: int | None) -> bool:
    """One that waits for as long as the training lasts keeps the last epoch, unless it restores the best."""
    outwaits = epochs and (constant(stopper.settings.get("patience"), int) or 0) >= epochs
    return not (outwaits and _is_off(stopper.settings.get("restore_best_weights") or Const(False)))


def _is_off(switch: Value) -> bool:
    return isinstance(switch, Const) and (not switch.value or (constant(switch, int) or 0) < 0)
