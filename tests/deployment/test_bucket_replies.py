"""The S3 storage against a stand-in for services that are stricter than moto."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.files.base import ContentFile

from ratings.storage.outages import outage
from tests.services import require


class Handler(BaseHTTPRequestHandler):
    def reply(self):
        self.server.headers += [name.lower() for name in self.headers]
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, code = (200, "") if self.command == "HEAD" else self.server.answer
        body = f"<Error><Code>{code}</Code></Error>".encode() if code else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"tag"')
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = reply


@pytest.fixture
def service(monkeypatch):
    require("storages")
    from ratings.storage.s3 import BucketStorage

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.headers, server.answer = [], (200, "")
        server.storage = BucketStorage(
            bucket_name="pictures",
            endpoint_url=f"http://127.0.0.1:{server.server_port}",
            access_key="dummy",
            secret_key="dummy",
            region_name="us-east-1",
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "code", "passes"),
    [
        (400, "InvalidArgument", False),
        (403, "AccessDenied", False),
        (404, "NoSuchBucket", False),
        (400, "RequestTimeout", True),
        (503, "SlowDown", True),
    ],
)
def test_only_a_refusal_that_may_pass_is_an_outage(service, status, code, passes):
    service.answer = status, code
    with pytest.raises(OSError, match=code) as raised:
        service.storage.save("a.jpg", ContentFile(b"data"))
    assert bool(outage(raised.value)) == passes and raised.type is not FileNotFoundError


def test_a_file_that_is_deleted_as_it_is_opened_is_missing(service):
    service.answer = 404, "NoSuchKey"
    with pytest.raises(FileNotFoundError):
        service.storage.open("a.jpg")


def test_no_optional_checksum_is_sent_or_asked_for(service):
    service.storage.save("a.jpg", ContentFile(b"data"))
    with service.storage.open("a.jpg") as file:
        assert file.read() == b""
    assert "authorization" in service.headers
    assert not [name for name in service.headers if "checksum" in name or "trailer" in name]
