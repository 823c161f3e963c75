import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModel

from trialvec.runtime.errors import UserError
from trialvec_jobs.bert.vectors import encode


@pytest.fixture
def model(tiny, device):
    return AutoModel.from_pretrained(tiny).to(device)


@pytest.fixture(scope="module")
def texts(data, abstracts):
    """Short titles, joined titles, and texts far past the cut."""
    table = data / "mimic-iv-demo-2.2" / "hosp" / "d_icd_diagnoses.csv.gz"
    titles = pd.read_csv(table, nrows=120)["long_title"].tolist()
    return [*titles, " ".join(titles[:5]), " ".join(titles), *abstracts[:10], "Sjögren 2.5 mg 糖尿病"]


def one_at_a_time(tiny, tokenizer, texts, layers=2):
    model, vectors = AutoModel.from_pretrained(tiny), []
    for text in texts:
        inputs = tokenizer(text, truncation=True, max_length=128, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs, output_hidden_states=True).hidden_states
        vectors.append(torch.cat(states[-layers:]).mean((0, 1)).numpy())
    return np.array(vectors)


@pytest.mark.parametrize("layers", [1, 2])
def test_vectors_equal_the_plain_reference_whatever_else_is_in_the_batch(
    tiny, model, tokenizer, texts, layers
):
    expected = one_at_a_time(tiny, tokenizer, texts, layers)
    for chosen in (slice(None), slice(None, None, -7), slice(3, 4)):
        found = encode(model, tokenizer, texts[chosen], 128, layers)
        assert found.dtype == np.float32
        np.testing.assert_allclose(found, expected[chosen], atol=1e-4, rtol=0)


def test_texts_with_the_same_tokens_are_encoded_once(model, tokenizer, short_of_memory):
    sizes = short_of_memory(model, 1000)
    vectors = encode(model, tokenizer, ["acute pain", "chest pain", "ACUTE PAIN", "acute pain"], 128, 2)
    assert sizes == [2 * 4]
    assert [(vector == vectors[0]).all() for vector in vectors] == [True, False, True, True]


def test_a_text_with_no_word_has_no_vector(model, tokenizer):
    assert encode(model, tokenizer, ["", "pain", " "], 128, 2).any(axis=1).tolist() == [False, True, False]
    assert encode(model, tokenizer, [], 128, 2).shape == (0, 128)


def test_a_batch_that_does_not_fit_is_split(tiny, model, tokenizer, texts, short_of_memory):
    sizes = short_of_memory(model, 300)
    found = encode(model, tokenizer, texts, 128, 2)
    assert sizes[0] > 300
    np.testing.assert_allclose(found, one_at_a_time(tiny, tokenizer, texts), atol=1e-4, rtol=0)


def test_more_layers_than_the_model_has_are_refused(model, tokenizer):
    with pytest.raises(UserError, match=r"bert\.layers: the model has only 2"):
        encode(model, tokenizer, ["pain"], 128, 3)
