"""Other libraries take the estimators as they are."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import skerry

pytestmark = pytest.mark.filterwarnings("ignore")


def test_scanpy_builds_its_graph_from_our_neighbours(blobs):
    import scanpy

    ours, theirs = (scanpy.AnnData(blobs[0].astype(np.float32)) for _ in range(2))
    scanpy.pp.neighbors(ours, transformer=skerry.KNeighborsTransformer(n_neighbors=15))
    scanpy.pp.neighbors(theirs, n_neighbors=15, transformer="sklearn")
    graph = ours.obsp["connectivities"]
    assert abs(graph - theirs.obsp["connectivities"]).max() < 1e-3
    assert adjusted_rand_score(skerry.Leiden(0.1, affinity="precomputed").fit_predict(graph), blobs[1]) == 1


def test_bertopic_finds_topics_and_labels_new_documents(rng):
    from bertopic import BERTopic

    words = [["goal", "match", "team"], ["yeast", "oven", "flour"], ["orbit", "comet", "star"]]
    embeddings, topics = make_blobs(700, 64, centers=3, random_state=0)
    documents = [" ".join(rng.choice(words[topic], 6)) for topic in topics]
    model = BERTopic(
        umap_model=skerry.UMAP(
            n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", low_memory=False
        ),
        hdbscan_model=skerry.HDBSCAN(min_cluster_size=30, metric="euclidean", cluster_selection_method="eom"),
    )
    found, _ = model.fit_transform(documents[:600], embeddings[:600])
    new, _ = model.transform(documents[600:], embeddings[600:])
    assert adjusted_rand_score([*found, *new], topics) == 1
    assert {word for word, _ in model.get_topic(found[0])[:3]} == set(words[topics[0]])
