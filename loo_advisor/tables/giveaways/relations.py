"""Least squares on the inputs, their logarithms or their ratios, where it leaves almost nothing of the target."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from loo_advisor.core.target_facts import TargetFormula
from loo_advisor.core.words import joined
from loo_advisor.tables.codes import Floats, encode, levels, sizes
from loo_advisor.tables.giveaways.rounding import rounding_of, spread_of
from loo_advisor.tables.survey import some_rows

FEWEST_SPARE_ROWS = 10
"""Beyond one for each coefficient. In fewer rows a perfect fit is as likely a toy example as a leak."""
MOST_ROWS = 500
HOLDS = 0.95
"""The share of rows in which a relation must hold: derived columns are patched here and there."""
PROVES = 0.98
"""The same for a proof. With more exceptions, the input may be an earlier reading of something that seldom changes."""
NEARLY_CONSTANT = 0.8
"""Where one value has this share of the rows that are compared, a flat line through any input nearly holds."""
COARSEST_ROUNDING = 0.05
"""Rounding excuses a difference only up to this share of the target's spread: whole numbers may be exact."""
FEWEST_ROUNDED_VALUES = 30
"""An input with fewer values is a setting, such as a dose, and is taken as exact."""
FILLS_ROUNDING = 0.1
"""The least mean square of the misses that rounding causes, over that of its bound. In theory it is a third."""
VERY_CLOSE = 0.04
"""The mean error, as a share of a naive guess's, under which a relation is suspect. R² is then about 0.998."""
MOST_SUSPECTS = 6
"""A close fit that takes more inputs is a good model, as of a spectrum."""
PROMISING = 0.25
"""The same for a first fit, which outliers and idle inputs still disturb."""
FEWEST_CHANNELS = 50
CHANNEL_SETS = 10
AS_CLOSE = 5
"""Where most of CHANNEL_SETS separate sets of inputs come within this factor of a relation's error, as the channels of
a precise spectrum do, the relation singles out nothing."""

Transform = Callable[[Floats], Floats]


def _log(values: Floats) -> Floats:
    return np.log(np.abs(values))


def _over_first(inputs: Floats) -> Floats:
    return np.asarray(np.vstack([np.ones(inputs.shape[1]), inputs[1:]]) / inputs[0])


@dataclass(frozen=True)
class _Form:
    """A linear model between transformed inputs and a transformed target."""

    phrase: str
    of_inputs: Transform = np.positive
    of_target: Transform = np.positive
    back: Transform = np.positive


_LINEAR = _Form("a linear function of {}")
_POWERS = _Form("a product of powers of {}", _log, np.log, np.exp)
_RATIO = _Form("a ratio that is made of {}", _over_first)
_OF_ONE_INPUT = (
    _LINEAR,
    replace(_POWERS, phrase="a power of {}"),
    *(_Form("a logarithm of {}", of_inputs=log) for log in (np.log, np.log1p)),
    _Form("an exponential of {}", of_target=np.log, back=np.exp),
    _Form("an exponential of {}", of_target=np.log1p, back=np.expm1),
)


@dataclass(frozen=True)
class _Relation:
    form: _Form
    names: tuple[str, ...]
    inputs: Floats
    """One row for each input."""
    y: Floats

    def of(self, places: Sequence[int]) -> "_Relation":
        return _Relation(self.form, tuple(self.names[place] for place in places), self.inputs[list(places)], self.y)

    @cached_property
    def line(self) -> tuple[Floats, Floats, float] | None:
        """The inputs' centres, their slopes and the intercept, refitted without the rows that fit worst."""
        design, response = self.form.of_inputs(self.inputs), self.form.of_target(self.y)
        usable = np.isfinite(design).all(axis=0) & np.isfinite(response)
        if usable.sum() < max(len(design) + 1 + FEWEST_SPARE_ROWS, len(usable) / 2):
            return None
        design, response, kept = design[:, usable], response[usable], np.ones(usable.sum(), dtype=bool)
        for _ in range(4):
            centres, level = design[:, kept].mean(axis=1, keepdims=True), response[kept].mean()
            slopes = least_squares(design[:, kept] - centres, response[kept] - level)
            misses = np.abs(slopes @ (design - centres) + level - response)
            if np.median(misses) > PROMISING * spread_of(response):
                return None
            outlying = misses > max(4 * np.median(misses), np.quantile(misses, 0.9))
            if (outlying == ~kept).all():
                break
            kept = ~outlying
        return centres, slopes, level

    def _predicted(self, inputs: Floats) -> Floats:
        if self.line is None:
            return np.full(len(self.y), np.nan)
        centres, slopes, level = self.line
        design = self.form.of_inputs(inputs)
        return self.form.back(np.where(np.isfinite(design).all(axis=0), slopes @ (design - centres) + level, np.nan))

    @cached_property
    def misses(self) -> Floats:
        return np.abs(self._predicted(self.inputs) - self.y)

    @cached_property
    def error(self) -> float:
        """The mean miss in the rows that fit best, allowing for the coefficients that were fitted."""
        misses = np.sort(self.misses[np.isfinite(self.misses)])
        if self.line is None or len(misses) <= len(self.names) + 1:
            return np.inf
        return float(misses[: round(HOLDS * len(misses))].mean() * len(misses) / (len(misses) - len(self.names) - 1))

    @cached_property
    def exact(self) -> bool:
        """Whether rounding, of the target or else of the inputs too, accounts for the misses."""
        known, most = np.isfinite(self.misses), COARSEST_ROUNDING * spread_of(self.y)
        if self.error > most:
            return False
        # The fitted line is itself off by a part of the rounding.
        misses, own = self.misses / 1.3, rounding_of(self.y)
        if (misses <= np.minimum(own, most))[known].mean() >= PROVES:
            return True
        shifts = np.array([np.zeros(len(own)), *self._shifts_by_rounding()])
        within = (misses <= np.minimum(own + shifts.sum(axis=0), most))[known].mean() >= PROVES
        # Rounding fills its range evenly. Much smaller misses are the noise of a precise measurement.
        filled = np.minimum(self.misses**2 / (shifts**2).sum(axis=0), 1)
        return bool(within and np.nanmean(filled[known]) >= FILLS_ROUNDING)

    def _shifts_by_rounding(self) -> Iterator[Floats]:
        for place, values in enumerate(self.inputs):
            if len(np.unique(values[~np.isnan(values)])) >= FEWEST_ROUNDED_VALUES:
                moved = self.inputs.copy()
                moved[place] += rounding_of(values)
                yield np.abs(self._predicted(moved) - self._predicted(self.inputs))

    def pruned(self) -> "_Relation":
        """Without the inputs that the relation can do without, which are tried from the least weighty."""
        if self.line is None:
            return self
        design = self.form.of_inputs(self.inputs)
        weights = np.abs(self.line[1]) * np.nanstd(np.where(np.isfinite(design), design, np.nan), axis=1)
        allowed = 1.5 * self.error + _noise_of_floats(self.y)
        kept = list(range(len(self.names)))
        idle = [place for place in np.argsort(weights).tolist() if place or self.form is not _RATIO]
        batches = [idle]
        while batches:  # by halves, as most inputs of a wide table are idle
            batch = batches.pop()
            rest = [place for place in kept if place not in batch]
            if rest and self.of(rest).error <= allowed:
                kept = rest
            elif len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        return self.of(kept)


def least_squares(centred: Floats, response: Floats) -> Floats:
    """The slope of each row of `centred`. A trace of ridge shares a slope among inputs that repeat each other."""
    gram = centred @ centred.T
    ridge = np.diag(1e-12 * gram.diagonal() + np.finfo(float).tiny ** 0.5)
    return np.asarray(np.linalg.solve(gram + ridge, centred @ response), dtype=np.float64)


def relations(names: Sequence[str], inputs: Floats, y: Floats, naive_error: float) -> Iterator[TargetFormula]:
    """The inputs that each give the target, then one relation among the others. `inputs` come likeliest first."""
    # The commonest amount, often 0, is too easy to match. Among a few amounts it is needed, and only thinned.
    codes = encode(y)
    is_commonest = (codes == sizes(codes).argmax()) & (sizes(codes).max() > 1)
    odds = 0 if levels(codes) > FEWEST_SPARE_ROWS else NEARLY_CONSTANT / (1 - NEARLY_CONSTANT)
    rows = np.flatnonzero(~is_commonest | (is_commonest.cumsum() < odds * (~is_commonest).sum() - 1))
    if len(rows) <= FEWEST_SPARE_ROWS or np.bincount(codes[rows]).max() > NEARLY_CONSTANT * len(rows):
        return
    rows = rows[some_rows(len(rows), MOST_ROWS)]
    everything = _Relation(_LINEAR, tuple(names), inputs[:, rows], y[rows])
    very_close = VERY_CLOSE * min(naive_error, _error_of_the_median(everything.y))

    def best(fits: Iterator[_Relation]) -> _Relation | None:
        close = [fit for fit in fits if fit.exact or (fit.error <= very_close and len(fit.names) <= MOST_SUSPECTS)]
        return min(close, key=lambda fit: (not fit.exact, len(fit.names), fit.form is _RATIO, fit.error), default=None)

    others, fits = list(range(len(names))), []
    for place in np.flatnonzero(_moves_with(everything.inputs, everything.y)).tolist():
        if fit := best(replace(everything.of([place]), form=form) for form in _OF_ONE_INPUT):
            fits.append(fit)
            if fit.exact:
                others.remove(place)
    promising = (fit for fit in _joint_fits(everything.of(others)) if fit.error <= COARSEST_ROUNDING * spread_of(fit.y))
    if fit := best(fit.pruned() for fit in promising if fit.error <= 2 * very_close or fit.exact):
        fits.append(fit)
    common_error = _error_of_any_inputs(everything) if fits else np.inf
    yield from (_described(fit) for fit in fits if AS_CLOSE * fit.error + _noise_of_floats(fit.y) < common_error)


def _error_of_the_median(y: Floats) -> float:
    """In the rows that it fits best, as for a relation. A few wild values would make any fit to the rest look close."""
    return float(np.sort(np.abs(y - np.median(y)))[: round(HOLDS * len(y))].mean())


def _error_of_any_inputs(everything: _Relation) -> float:
    """How closely an arbitrary part of very many inputs gives the target. Infinite for fewer inputs."""
    if (count := len(everything.names)) < FEWEST_CHANNELS:
        return np.inf
    parts = (everything.of(range(first, count, CHANNEL_SETS)) for first in range(CHANNEL_SETS))
    errors = [part.of(places).error if (places := _fitting_together(part.inputs)) else np.inf for part in parts]
    return sorted(errors)[CHANNEL_SETS // 2]


def _noise_of_floats(y: Floats) -> float:
    return 1e-7 * spread_of(y)


def _moves_with(inputs: Floats, y: Floats) -> Floats:
    """Whether each input, or its size, nearly always rises with the target, or nearly always falls."""
    agreement = np.sign(np.diff([inputs, np.abs(inputs)])) * np.sign(np.diff(y))
    rises, falls = (agreement > 0).sum(axis=2), (agreement < 0).sum(axis=2)
    return np.asarray(((np.maximum(rises, falls) >= 0.9 * (rises + falls)) & (rises + falls > 0)).any(axis=0))


def _joint_fits(everything: _Relation) -> Iterator[_Relation]:
    if places := _fitting_together(_log(everything.inputs)):
        yield replace(everything.of(places), form=_POWERS)
    if places := _fitting_together(everything.inputs):
        yield (linear := everything.of(places))
        divisor = _likeliest_divisor(linear)
        yield replace(linear.of([divisor, *(each for each in range(len(places)) if each != divisor)]), form=_RATIO)
    if np.isnan(everything.inputs).any():  # a spreadsheet's sum takes an empty cell for 0
        filled = replace(everything, inputs=np.nan_to_num(everything.inputs))
        if places := _fitting_together(filled.inputs):
            yield filled.of(places)


def _fitting_together(design: Floats) -> list[int]:
    """As many inputs as leave half of the rows complete, and three of those for each."""
    places: list[int] = []
    known, complete = np.isfinite(design), np.ones(design.shape[1], dtype=bool)
    for place in np.argsort(-known.sum(axis=1), kind="stable").tolist():
        left = (complete & known[place]).sum()
        if left >= max(len(complete) / 2, 3 * len(places), len(places) + 2 + FEWEST_SPARE_ROWS):
            places.append(place)
            complete &= known[place]
    return places


def _likeliest_divisor(fit: _Relation) -> int:
    """If the target is a linear function over one input, its product with that input is linear."""
    complete = np.isfinite(fit.inputs).all(axis=0)
    inputs, y = fit.inputs[:, complete], fit.y[complete]
    centred, products = (each - each.mean(axis=1, keepdims=True) for each in (inputs, inputs * y))
    misses = np.abs((least_squares(centred, products.T).T @ centred - products) / inputs)
    return int(np.median(np.nan_to_num(misses, nan=np.inf), axis=1).argmin())


def _described(fit: _Relation) -> TargetFormula:
    if fit.form.of_inputs is _log:
        names = [
            f"|{name}|" if (values < 0).any() else name for name, values in zip(fit.names, fit.inputs, strict=True)
        ]
    else:
        names = list(fit.names)
    phrase = _spelled_out(fit, names) or fit.form.phrase.format(joined(names))
    return TargetFormula(columns=fit.names, formula=phrase if fit.exact else f"very nearly {phrase}", exact=fit.exact)


def _spelled_out(fit: _Relation, names: Sequence[str]) -> str | None:
    """Such as "a + b - c" or "proportional to a / b". Other coefficients stay out of a profile."""
    if fit.line is None or fit.form not in (_LINEAR, _POWERS):
        return None
    centres, slopes, level = fit.line
    if not np.allclose(np.abs(slopes), 1, atol=0.02) or slopes.max() < 0:
        return None
    more, less = ([name for name, slope in zip(names, slopes, strict=True) if sign * slope > 0] for sign in (1, -1))
    offset = abs(level - np.sign(slopes) @ centres.ravel())
    if fit.form is _POWERS:
        return ("proportional to " if offset > 0.02 else "") + " / ".join([" × ".join(more), *less])
    if offset > COARSEST_ROUNDING * spread_of(fit.y):
        return None
    return f"a copy of {more[0]}" if len(slopes) == 1 else " - ".join([" + ".join(more), *less])
