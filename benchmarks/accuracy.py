"""Test error and interval coverage. Run as `python benchmarks/accuracy.py FOLDER`.

The last column of each CSV file in the folder is the target. Errors are mean test RMSEs over
seeded 80/20 splits, divided by that of the best of five scikit-learn models on the same splits.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import fuzzylab as fl
from fuzzylab.inference.columns import encode
from fuzzylab.inference.prediction import predict_with_status
from fuzzylab.model import CategoryFeature, Encoding, NumberFeature

# A Gaussian process takes minutes on more rows than this.
MOST_PROCESS_ROWS = 1000


def splits(table, count):
    for seed in range(count):
        order = np.random.default_rng(seed).permutation(len(table))
        yield tuple(table.take(rows) for rows in np.split(order, [int(0.8 * len(order))]))


def own_scores(table, method, count):
    """The mean test RMSE, the share of test rows inside their intervals, and the most rules."""
    *inputs, target = table.names
    errors, covered, rules = [], [], []
    for train, test in splits(table, count):
        model = fl.train(train, target, inputs, method, test=0).model
        found, measured = predict_with_status(model, test), test[target][:, None]
        errors.append(np.sqrt(np.mean((found.values - measured) ** 2)))
        covered.append(np.mean((found.low <= measured) & (measured <= found.high)))
        rules.append(len(getattr(model, "rules", ())))
    return np.mean(errors), np.mean(covered), max(rules)


def rivals(rows, inputs):
    from sklearn import ensemble, gaussian_process, linear_model, neural_network
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

    yield linear_model.LinearRegression()
    yield ensemble.RandomForestRegressor(random_state=0)
    yield ensemble.HistGradientBoostingRegressor(random_state=0)
    yield neural_network.MLPRegressor(
        hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", max_iter=500, random_state=0
    )
    if rows <= MOST_PROCESS_ROWS:
        kernel = ConstantKernel() * RBF(np.ones(inputs)) + WhiteKernel(0.1)
        yield gaussian_process.GaussianProcessRegressor(kernel)


def best_rival_error(table, count):
    *names, target = table.names
    columns = (
        NumberFeature(n) if table.is_numeric(n) else CategoryFeature(n, table.categories(n)[0])
        for n in names
    )
    encoding, errors = Encoding(tuple(columns), ()), []
    for train, test in splits(table, count):
        x, x_test, y = encode(encoding, train)[0], encode(encoding, test)[0], train[target]
        spread = np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
        x, x_test = (x - x.mean(axis=0)) / spread, (x_test - x.mean(axis=0)) / spread
        with warnings.catch_warnings(action="ignore"):
            fitted = [rival.fit(x, (y - y.mean()) / y.std()) for rival in rivals(*x.shape)]
        misses = [rival.predict(x_test) * y.std() + y.mean() - test[target] for rival in fitted]
        errors.append(np.sqrt(np.mean(np.square(misses), axis=1)))
    return np.mean(errors, axis=0).min()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--splits", type=int, default=5)
    arguments = parser.parse_args()
    ratios = []
    for path in sorted(arguments.folder.glob("*.csv")):
        table = fl.read_table(path)
        error, coverage, rules = own_scores(table, arguments.method, arguments.splits)
        ratios.append(error / best_rival_error(table, arguments.splits))
        print(
            f"{path.stem:28} {len(table):6} rows  RMSE {error:<10.4g} {ratios[-1]:.2f} of the best"
            f"  {rules:3} rules  {coverage:.1%} covered",
            flush=True,
        )
    if not ratios:
        parser.error(f"{arguments.folder} holds no CSV file")
    print(f"geometric mean {np.exp(np.mean(np.log(ratios))):.3f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
