"""A logistic fit of several classes on a wide table is priced by its own count of iterations."""

from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import loo_advisor
from loo_advisor.concepts.fit_time import fit_seconds


def test_the_estimate_follows_the_iterations_of_the_final_fit():
    random, y = np.random.default_rng(0), np.arange(90) % 6
    noise = random.normal(size=(90, 120))
    spectra = (random.normal(size=(90, 10)) / np.arange(1, 11) ** 2) @ random.normal(size=(10, 120)) + noise / 100
    estimates = []
    for X in (noise, spectra):
        with patch.object(LogisticRegression, "fit", autospec=True, side_effect=LogisticRegression.fit) as fit:
            result = loo_advisor.run(X, y, task="classification", unseen="row", cv="stratified-kfold:3", repeats=1)
        assert [len(call.args[1]) for call in fit.call_args_list].count(90) == 1
        iterations = LogisticRegression(max_iter=10_000).fit(scale(X), y).n_iter_[0]
        expected = 4 * fit_seconds("logistic", "classification", 70, 120, 6, iterations=iterations)
        assert 0.6 < result.estimated_seconds / expected < 1.5
        estimates.append(result.estimated_seconds)
    assert estimates[1] > 2 * estimates[0]
