"""The time that training takes to reach a peer's checking error, on simulated data."""

import warnings
from functools import partial

import numpy as np

import fuzzylab as fl
from benchmarks.timing import best_seconds

EPOCHS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 80, 120, 200)


def mackey_glass():
    """Jang's task: x(t + 6) from four earlier values. The series is by Heun's method."""
    step, delay = 0.1, 170

    def slope(now, earlier):
        return 0.2 * earlier / (1 + earlier**10) - 0.1 * now

    series = [0.0] * delay + [1.2]
    for k in range(11_300):
        first = slope(series[-1], series[k])
        second = slope(series[-1] + step * first, series[k + 1])
        series.append(series[-1] + step * (first + second) / 2)
    windows = np.lib.stride_tricks.sliding_window_view(series[delay::10], 25)[100:1100, ::6]
    return windows[:, :4], windows[:, 4], 500


def smooth_surface():
    x = np.random.default_rng(0).uniform(-1, 1, (12_000, 4))
    y = np.sin(2.5 * x[:, 0]) * np.exp(-(x[:, 1] ** 2)) + np.cos(2 * x[:, 2] + x[:, 3])
    return x, y, 10_000


def fuzzytool_anfis(terms, epochs, x, y, **options):
    from fuzzytool import ANFIS

    return ANFIS(x.shape[1], n_mf=terms, **options).fit(x, y, epochs=epochs).predict


def sklearn_network(x, y):
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPRegressor(
        hidden_layer_sizes=10,
        activation="tanh",
        solver="lbfgs",
        max_iter=500,
        tol=0,
        random_state=0,
    )
    model = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), network), transformer=StandardScaler()
    )
    with warnings.catch_warnings(action="ignore"):
        return model.fit(x, y).predict


def race(title, task, peer, **options):
    x, y, rows = task
    data = {f"x{k}": column[:rows] for k, column in enumerate(x.T)} | {"y": y[:rows]}
    unseen = {f"x{k}": column[rows:] for k, column in enumerate(x.T)}
    theirs = partial(peer, x[:rows], y[:rows])
    goal = np.mean((theirs()(x[rows:]) - y[rows:]) ** 2)
    seconds = np.inf
    for epochs in EPOCHS:
        ours = partial(fl.train, data, "y", test=0, epochs=epochs, **options)
        if np.mean((fl.predict(ours().model, unseen)[:, 0] - y[rows:]) ** 2) <= goal:
            seconds = best_seconds(ours)
            break
    yield f"{title} (ms)", seconds * 1e3
    yield "    times the peer", best_seconds(theirs, least_repeats=2) / seconds


def measure():
    chaos, anfis = mackey_glass(), {"method": "anfis"}
    peer = partial(fuzzytool_anfis, 2, 500, learning_rate=5000)
    yield from race("ANFIS of 16 rules, Mackey-Glass", chaos, peer, **anfis, mfs=2)
    peer, grid = partial(fuzzytool_anfis, 3, 10), {"mfs": 3, "shape": "gaussmf"}
    yield from race("ANFIS of 81 rules, 10,000 rows", smooth_surface(), peer, **anfis, **grid)
    network = {"method": "fbnn", "hidden": 10, "restarts": 1}
    yield from race("Network of 10 neurons, Mackey-Glass", chaos, sklearn_network, **network)
