"""Pictures and uploads in an S3-compatible bucket. It needs the `s3` extra."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from ratings.request_slots import release_slot
from ratings.storage.outages import BucketAway

_NO_ANSWER = (exceptions.ConnectionError, exceptions.HTTPClientError, RetriesExceededError)
_FAILURES = (Boto3Error, exceptions.BotoCoreError, exceptions.ClientError, RetriesExceededError)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def _kind_of(error: Exception) -> type[OSError]:
    if not isinstance(error, exceptions.ClientError):
        return BucketAway if isinstance(error, _NO_ANSWER) else OSError
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    code = error.response.get("Error", {}).get("Code")
    # Amazon reports a slow upload with status 400.
    if status in _PASSING_STATUSES or code == "RequestTimeout":
        return BucketAway
    # A download asks several times, and the file may be deleted in between.
    return FileNotFoundError if status == 404 and code != "NoSuchBucket" else OSError


def _over_the_network(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            with release_slot():
                return method(*arguments)
        except _FAILURES as error:
            raise _kind_of(error)(f"The S3 bucket cannot be used: {error}") from error

    return guarded


class BucketStorage(S3Storage):  # type: ignore[misc]
    """Fails within seconds, with an error that the site can explain, and holds up no voter."""

    def __init__(self, **options: Any) -> None:
        config = Config(
            connect_timeout=3,
            read_timeout=10,
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=64,
            # Several S3-compatible services refuse the checksums that boto3 adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(
            client_config=config,
            transfer_config=TransferConfig(use_threads=False),
            max_memory_size=8 * 2**20,
            **options,
        )

    @_over_the_network
    def _open(self, name: str, mode: str) -> Any:
        file = super()._open(name, mode)
        try:
            # Opening it again downloads it now, rather than at the first read.
            return file.open()
        except BaseException:
            file.close()
            raise

    @_over_the_network
    def read_range(self, name: str, start: int, length: int) -> Any:
        stored = self.bucket.Object(self._normalize_name(name))
        return stored.get(Range=f"bytes={start}-{start + length - 1}")["Body"].read()

    _save = _over_the_network(S3Storage._save)
    delete = _over_the_network(S3Storage.delete)
    exists = _over_the_network(S3Storage.exists)
    get_modified_time = _over_the_network(S3Storage.get_modified_time)
    listdir = _over_the_network(S3Storage.listdir)
    size = _over_the_network(S3Storage.size)
