"""Users' files are read whole, up to a limit."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from coco.support.errors import CocoError
from coco.support.files import read_bytes

LIMIT = 1 << 20
CONTENT = b"0123456789abcdef" * (LIMIT // 16)


def read_plain(path, content):
    path.write_bytes(content)
    return read_bytes(path, "trace", LIMIT)


def read_packed(path, content):
    return read_plain(path, gzip.compress(content))


def read_through_pipe(path, content):
    os.mkfifo(path)
    with ThreadPoolExecutor(1) as writer:
        writer.submit(path.write_bytes, content)
        return read_bytes(path, "trace", LIMIT)


@pytest.mark.parametrize("read", [read_plain, read_packed, read_through_pipe])
def test_the_limit_is_exact(read, tmp_path):
    assert read(tmp_path / "empty", b"") == b""
    assert read(tmp_path / "full", CONTENT) == CONTENT
    with pytest.raises(CocoError, match="the trace is larger than the limit of 1 MiB"):
        read(tmp_path / "overfull", CONTENT + b"!")


def test_a_truncated_compressed_file_is_refused(tmp_path):
    with pytest.raises(CocoError, match="the compressed file is truncated or damaged"):
        read_plain(tmp_path / "cut", gzip.compress(CONTENT)[:-4])
