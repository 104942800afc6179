"""Pickles, and the files that the command line loads."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition, preprocessing
from sklearn.pipeline import make_pipeline

import skerry
from estimators import WITH_MODELS, answer


def applied(model, table):
    command = [sys.executable, "-m", "skerry", "apply", model, table, "--quiet"]
    return pd.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))


@pytest.mark.parametrize("kind", WITH_MODELS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_pickle_and_a_file_give_the_same_answers(kind, dtype, X, tmp_path):
    X = X.astype(dtype)
    fit = kind().fit(X[:150])
    expected = answer(fit, X[100:200])
    assert_array_equal(answer(pickle.loads(pickle.dumps(fit)), X[100:200]), expected)

    fit.save(tmp_path / "model.skerry")
    np.save(tmp_path / "new.npy", X[100:200])
    found = applied(tmp_path / "model.skerry", tmp_path / "new.npy")
    assert_allclose(found["cluster"] if expected.ndim == 1 else found, expected, rtol=1e-6)


def test_a_pickle_holds_the_model_format_and_its_checksum(X, tmp_path):
    fit = skerry.KMeans(3).fit(X)
    fit.save(tmp_path / "model.skerry")
    (saved,) = fit._model.__reduce__()[1]
    assert saved in (tmp_path / "model.skerry").read_bytes()
    damaged = saved[:-9] + bytes([saved[-9] ^ 1]) + saved[-8:]
    with pytest.raises(ValueError, match="checksum does not match"):
        pickle.loads(pickle.dumps(fit).replace(saved, damaged))


@pytest.mark.parametrize(
    "scaler",
    [
        "passthrough",
        preprocessing.StandardScaler(),
        preprocessing.StandardScaler(with_mean=False),
        preprocessing.StandardScaler(with_std=False),
        preprocessing.MinMaxScaler((-1, 3)),
        preprocessing.MaxAbsScaler(),
        preprocessing.RobustScaler(),
    ],
)
def test_a_pipeline_finds_its_columns_by_name(scaler, X, tmp_path):
    frame = pd.DataFrame(X * [1, 10, 100, 1, 1] + 50, columns=list("abcde"))
    pipeline = make_pipeline(scaler, skerry.PCA(3), skerry.GaussianMixture(4)).fit(frame)
    skerry.save(pipeline, tmp_path / "model.skerry")
    frame[list("edcba")].to_csv(tmp_path / "new.csv", index=False)
    found = applied(tmp_path / "model.skerry", tmp_path / "new.csv")
    assert_array_equal(found["cluster"], pipeline.predict(frame))
    assert_allclose(found["log_density"], pipeline.score_samples(frame), atol=1e-9)


@pytest.mark.parametrize(
    "steps",
    [
        [skerry.OPTICS()],
        [preprocessing.StandardScaler()],
        [decomposition.PCA(), skerry.KMeans()],
        [preprocessing.MinMaxScaler(clip=True), skerry.KMeans()],
        [skerry.PCA(), preprocessing.StandardScaler(), skerry.KMeans()],
    ],
)
def test_what_the_format_cannot_hold_is_refused(steps, X, tmp_path):
    with pytest.raises(ValueError, match="cannot save|holds no model"):
        skerry.save(make_pipeline(*steps).fit(X), tmp_path / "model.skerry")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("kind", [skerry.KMeans, skerry.PCA])
def test_a_pickle_opens_in_a_new_process(kind, X):
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).n_features_in_)"
    done = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(kind(2).fit(X)), capture_output=True
    )
    assert done.stdout.split() == [b"%d" % X.shape[1]], done.stderr
