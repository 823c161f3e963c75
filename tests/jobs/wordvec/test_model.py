import numpy as np

from trialvec_jobs.wordvec.model import Model, text_vectors


def test_a_text_is_the_mean_or_sum_of_its_known_tokens():
    vectors = np.array([[1, 0], [0, 4]], np.float32)
    model = Model(["heart", "failure"], np.ones(2), vectors, np.zeros(0), vectors[:0])
    texts = ["Heart failure, unspecified", "heart heart failure failure", "other", ""]
    assert text_vectors(model, texts, "mean").tolist() == [[0.5, 2], [0.5, 2], [0, 0], [0, 0]]
    assert text_vectors(model, texts, "sum").tolist() == [[1, 4], [2, 8], [0, 0], [0, 0]]
