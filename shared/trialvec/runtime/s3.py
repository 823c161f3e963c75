"""The store on S3. Endpoint and credentials come from the usual AWS variables and files."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import boto3
import botocore.session
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    ConfigParseError,
    InvalidChecksumConfigError,
    NoCredentialsError,
    ParamValidationError,
    ProfileNotFound,
)
from s3transfer.exceptions import S3DownloadFailedError

from trialvec.runtime.errors import Failure, Outage, Unwritable, UserError
from trialvec.runtime.store import MARK, SCRATCH_PREFIX, TOP_FOLDERS, Store

ABSENT = {"NoSuchKey", "404"}
DENIED = {"AccessDenied", "403"}
REFUSED = {*DENIED, "InvalidAccessKeyId", "SignatureDoesNotMatch", "NoSuchBucket"}
TAKEN = {"PreconditionFailed", "ConditionalRequestConflict"}
CHANGED = {"PreconditionFailed", "412"}
CHECKSUMS = ("request_checksum_calculation", "response_checksum_validation")


def _config(profile: dict[str, Any]) -> Config:
    """Each default gives way to the user's own AWS settings."""

    def unset(setting: str) -> bool:
        return f"AWS_{setting.upper()}" not in os.environ and setting not in profile

    return Config(
        # A server that is gone is given up on within 15 seconds, and one that is silent within two minutes.
        retries={"mode": "standard"} | ({"total_max_attempts": 5} if unset("max_attempts") else {}),
        connect_timeout=5,
        read_timeout=20,
        max_pool_connections=32,
        # Some servers refuse boto3's optional checksums, and artifacts are checked by their own hashes.
        **dict.fromkeys(filter(unset, CHECKSUMS), "when_required"),
    )


class S3Store(Store):
    def __init__(self, location: str) -> None:
        self.location = location.rstrip("/")
        self.bucket, _, self.prefix = self.location.removeprefix("s3://").partition("/")
        self._claimed = False
        with self._errors():
            session = botocore.session.get_session()
            config = _config(session.get_scoped_config())
            self.client = boto3.Session(botocore_session=session).client("s3", config=config)

    def claim(self) -> None:
        """Other objects may lie beside a store, since it sets no rights and cleans only its own folders."""
        if self._claimed:
            return
        # Listed first: what another run writes meanwhile comes after its mark.
        if (top := next(filter(self._holds, TOP_FOLDERS), None)) and not self.exists():
            raise UserError(
                f"{self.location} holds files of yours in {top}/, and is no trialvec store; "
                "set --store to a new prefix"
            )
        if not any(self._refuses_second_mark() for _ in range(2)):
            raise Unwritable(
                f"the server of {self.location} does not honour If-None-Match, so runs would overwrite "
                "each other's finished work; upgrade it, or set --store to another server or a folder"
            )
        self._claimed = True

    def _holds(self, top: str) -> bool:
        with self._errors():
            found = self.client.list_objects_v2(Bucket=self.bucket, Prefix=f"{self._key(top)}/", MaxKeys=1)
        return bool(found.get("Contents"))

    def _refuses_second_mark(self) -> bool:
        with self._errors():
            try:
                self.client.put_object(**self._object(MARK), Body=b"", IfNoneMatch="*")
            except ClientError as error:
                if (code := error.response["Error"]["Code"]) not in {*TAKEN, "NotImplemented"}:
                    raise
                return code in TAKEN
        return False

    def sizes(self, prefix: str) -> dict[str, int]:
        return self._listed(prefix, "Size")

    def etags(self, prefix: str) -> dict[str, str]:
        """The ETag of every object under the folder `prefix`, by its name relative to it."""
        return self._listed(prefix, "ETag")

    def _listed(self, prefix: str, fact: str) -> dict[str, Any]:
        folder = f"{self._key(prefix)}/".lstrip("/")
        with self._errors():
            pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=folder)
            return {
                found["Key"].removeprefix(folder): found[fact]
                for page in pages
                for found in page.get("Contents", ())
                if not found["Key"].endswith("/")
            }

    def etag(self, name: str) -> str | None:
        with self._errors(ignore=ABSENT):
            return self.client.head_object(**self._object(name))["ETag"]
        return None

    def size(self, name: str) -> int:
        with self._errors():
            return self.client.head_object(**self._object(name))["ContentLength"]

    def read(self, name: str) -> bytes | None:
        with self._errors(ignore=ABSENT):
            return self.client.get_object(**self._object(name))["Body"].read()
        return None

    def create(self, name: str, data: bytes) -> bool:
        # S3 answers 409 while another conditional write is under way, which may yet fail.
        for _ in range(5):
            with self._errors(ignore=TAKEN):
                self.client.put_object(**self._object(name), Body=data, IfNoneMatch="*")
                return True
            if (found := self.read(name)) is not None:
                return found == data  # a retry after a lost reply meets its own write
        raise Failure(f"{self.location}: could not create {name}")

    def put(self, name: str, path: Path) -> None:
        with self._errors(), path.open("rb") as file:  # `upload_file` would hide a refusal's code
            self.client.upload_fileobj(file, **self._object(name))

    def fetch(self, name: str, scratch: Path) -> Path:
        path = scratch / uuid4().hex
        with self._errors(ignore=ABSENT):
            self.client.download_file(Filename=str(path), **self._object(name))
        return path

    def fetch_if(self, etag: str, name: str, scratch: Path) -> Path | None:
        """Only if every part has this ETag. Asking afterwards would miss an object that was put back."""

        def conditional(params: dict[str, Any], **_: object) -> None:
            params["IfMatch"] = etag  # `download_file` takes no such argument

        path, events = scratch / uuid4().hex, self.client.meta.events
        requests = [f"before-parameter-build.s3.{operation}" for operation in ("HeadObject", "GetObject")]
        with ExitStack() as stack:
            for request in requests:
                events.register(request, conditional)
                stack.callback(events.unregister, request, conditional)
            with self._errors(ignore=ABSENT | CHANGED), suppress(S3DownloadFailedError):
                self.client.download_file(Filename=str(path), **self._object(name))
                return path
        return None

    def delete(self, name: str) -> None:
        with self._errors():
            for each in [name, *(f"{name}/{inner}" for inner in self.names(name))]:
                self.client.delete_object(**self._object(each))

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True)

    def _key(self, name: str) -> str:
        return f"{self.prefix}/{name}".strip("/")

    def _object(self, name: str) -> dict[str, Any]:
        return {"Bucket": self.bucket, "Key": self._key(name)}

    @contextmanager
    def _errors(self, ignore: Iterable[str] = ()) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            code = error.response["Error"]["Code"]
            if code in REFUSED:
                read_only = code in DENIED and error.operation_name == "PutObject"
                raise (Unwritable if read_only else UserError)(
                    f"{self.location}: {code} in {error.operation_name}; check the bucket and the credentials"
                ) from None
            if code not in ignore:
                raise Failure(f"{self.location}: {error}") from None
        except NoCredentialsError:
            raise UserError(
                f"{self.location}: there are no AWS credentials; set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY or AWS_PROFILE, or for pods the chart's store.existingSecret"
            ) from None
        except (ParamValidationError, ProfileNotFound, ConfigParseError, InvalidChecksumConfigError) as error:
            raise UserError(f"{self.location}: {error}; check the address and the AWS settings") from None
        except (BotoCoreError, Boto3Error) as error:
            raise Outage(f"{self.location} cannot be reached ({error}); run again when it can") from None
