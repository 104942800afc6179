import numpy as np
import pytest
from sklearn.datasets import make_blobs


@pytest.fixture
def blobs():
    """600 rows of 5 columns in three clear groups: enough values for threads to be used."""
    return make_blobs(600, 5, centers=3, random_state=1)


@pytest.fixture
def X(blobs):
    return blobs[0]


@pytest.fixture
def rng():
    return np.random.default_rng(0)
