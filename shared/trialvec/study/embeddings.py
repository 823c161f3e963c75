"""The table of embeddings: what each kind can do, and the tasks that train it and extract from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from trialvec.settings.embeddings import Bert, BertTraining, Word2Vec
from trialvec.study.summaries import BertSummary, Summary, WordVectorsSummary

NO_EMBEDDING = "none"  # in a report's column `embedding`, for the arm that all embeddings share
BERT_WIDTH = 768  # of the usual models; planning opens none


class Work(NamedTuple):
    stage: str
    settings: dict[str, Any]
    weight: float  # rough seconds; of training, with each document once


class Recipe(NamedTuple):
    train: Work
    extract: Work
    width: int  # of a vector


class Usage(NamedTuple):
    """What the rest of an experiment asks of an embedding."""

    name: str
    published: bool
    joined: bool  # whether a field's titles are joined into one text


def _word_vectors(settings: Word2Vec, usage: Usage) -> Recipe:
    train = {"kind": usage.name, "settings": settings}
    return Recipe(
        Work("wordvec-train", train, 150 if settings.trainer == "gensim" else 15),
        Work("wordvec-extract", {"combine": "sum" if usage.joined else "mean"}, 5),
        settings.dimensions,
    )


def _bert(settings: Bert, usage: Usage) -> Recipe:
    train = {"settings": settings.model_dump(include=set(BertTraining.model_fields)), "cut": usage.published}
    extract = settings.model_dump(include={"max_tokens", "layers"})
    return Recipe(Work("bert-mlm", train, 300), Work("bert-extract", extract, 60), BERT_WIDTH)


class Embedding(NamedTuple):
    """Its settings are the experiment's section of the same name."""

    title: str
    recipe: Callable[[Any, Usage], Recipe]  # from those settings
    summary: type[Summary] = WordVectorsSummary  # of its training
    # If so, a model is a table of whole words with their vectors, and its settings have a `min_count`.
    # If not, it is a folder `model`, which has a vector for any text and cannot learn concept ids.
    of_words: bool = True
    # If so, it starts from a folder or a hub model: the `path`, or `model` and `revision`, of its settings.
    pretrained: bool = False
    fit_weight: float = 1  # how much longer a fit takes than with word vectors
    published: dict[str, Any] = {}  # noqa: RUF012  # its defaults under that protocol


_AS_IN_PAPERS = {"trainer": "gensim"}
EMBEDDINGS = {
    "fasttext": Embedding("FastText", _word_vectors, published=_AS_IN_PAPERS),
    "word2vec": Embedding("word2vec", _word_vectors, published=_AS_IN_PAPERS),
    "bert": Embedding("BERT", _bert, BertSummary, of_words=False, pretrained=True, fit_weight=7),
}
DEFAULT_EMBEDDING = "fasttext"
FOR_CONCEPTS = "word2vec"  # the gender paper's: random vectors of diseases have its width
PRETRAINED = tuple(name for name, embedding in EMBEDDINGS.items() if embedding.pretrained)
