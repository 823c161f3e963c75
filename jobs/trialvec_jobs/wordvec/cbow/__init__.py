"""The fast trainer: gensim's CBOW with negative sampling, for word2vec and FastText, compiled by numba."""
