"""The small BERT. `make test-cluster` fetches it first, since the cluster can reach no hub."""

from huggingface_hub import snapshot_download

from tests.support.bert import TINY


def small_bert():
    return snapshot_download(TINY, allow_patterns=["*.json", "vocab.txt", "*.safetensors"])


if __name__ == "__main__":
    small_bert()
