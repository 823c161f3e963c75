"""What a place that the user names stands for: a path on this machine, or an address on S3."""

from trialvec.runtime.store import FolderStore, Store


def open_store(location: str) -> Store:
    if location.startswith("s3://"):
        from trialvec.runtime.s3 import S3Store  # boto3 is slow to import

        return S3Store(location)
    return FolderStore(location)
