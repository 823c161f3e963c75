"""A real S3 server on loopback."""

import json
import os
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import URLError
from urllib.request import urlopen
from uuid import uuid4

import pytest

from tests.support.needs import free_port, program


@contextmanager
def serving_s3(folder):
    """The environment variables that lead a client to the server, and nowhere else."""
    address = f"127.0.0.1:{free_port()}"
    user, password = "tester", uuid4().hex
    server = subprocess.Popen(
        [program("minio"), "server", "--quiet", "--address", address, folder],
        env=os.environ
        | {"MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password}
        | dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        for _ in range(600):
            try:
                urlopen(f"http://{address}/minio/health/cluster", timeout=5).close()
                break
            except (URLError, OSError):
                time.sleep(0.1)
        yield {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": password,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with serving_s3(tmp_path_factory.mktemp("minio")) as variables:
        yield variables


@pytest.fixture(scope="session")
def bucket_maker(minio):
    import boto3

    return boto3.Session().client(
        "s3",
        endpoint_url=minio["AWS_ENDPOINT_URL"],
        aws_access_key_id=minio["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=minio["AWS_SECRET_ACCESS_KEY"],
        region_name=minio["AWS_DEFAULT_REGION"],
    )


@pytest.fixture
def bucket(minio, bucket_maker, monkeypatch):
    """The address of a new, empty bucket, with this process's environment set to reach it."""
    for name, value in minio.items():
        monkeypatch.setenv(name, value)
    name = uuid4().hex
    bucket_maker.create_bucket(Bucket=name)
    return f"s3://{name}"


def read_only(monkeypatch):
    """From here on, this process has credentials that MinIO lets list and read, and nothing else."""
    import boto3

    rights = {"Effect": "Allow", "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::*"]}
    given = (
        boto3.Session()
        .client("sts")
        .assume_role(
            RoleArn="arn:minio:iam:::role/reader",
            RoleSessionName="reader",
            Policy=json.dumps({"Version": "2012-10-17", "Statement": [rights]}),
        )["Credentials"]
    )
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", given["AccessKeyId"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", given["SecretAccessKey"])
    monkeypatch.setenv("AWS_SESSION_TOKEN", given["SessionToken"])


@pytest.fixture
def gateway(minio, bucket, monkeypatch):
    """Between this process and MinIO: keeps each request in `seen`, and drops the headers in `drops`."""
    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    endpoint = minio["AWS_ENDPOINT_URL"]
    keys = Credentials(minio["AWS_ACCESS_KEY_ID"], minio["AWS_SECRET_ACCESS_KEY"])

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            headers = {name.lower(): value for name, value in self.headers.items()}
            server.seen.append((self.command, self.path, headers))
            body = self.rfile.read(int(headers.get("content-length", 0)))
            kept = {name: headers[name] for name in headers.keys() - {"host", "expect", *server.drops}}
            request = AWSRequest(self.command, endpoint + self.path, kept, body)
            S3SigV4Auth(keys, "s3", "us-east-1").add_auth(request)  # the old signature covers every header
            with closing(HTTPConnection(endpoint.removeprefix("http://"))) as far:
                far.request(self.command, self.path, body, dict(request.headers))
                answer = far.getresponse()
                self.send_response_only(answer.status)
                for header in answer.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_HEAD = do_PUT = do_DELETE = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.drops = [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()
