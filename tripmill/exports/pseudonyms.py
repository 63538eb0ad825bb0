"""The project's secret key, from which a release makes its pseudonyms by HMAC-SHA256."""

import os
import secrets
from pathlib import Path

from tripmill.errors import TripmillError
from tripmill.project import Project

KEY_FILE = "anonymise.key"
KEY_BYTES = 64  # one block of SHA-256, which is the length that HMAC pads its key to
_INNER_PAD = 0x36  # both pads are HMAC's own (RFC 2104)
_OUTER_PAD = 0x5C


def padded_keys(project: Project) -> dict[str, bytes]:
    """HMAC's `inner_key` and `outer_key`. DuckDB has SHA-256 but no HMAC, so `functions.sql` builds it from these."""
    key = _read_or_make_key(project.folder / KEY_FILE)
    return {
        "inner_key": bytes(byte ^ _INNER_PAD for byte in key),
        "outer_key": bytes(byte ^ _OUTER_PAD for byte in key),
    }


def _read_or_make_key(path: Path) -> bytes:
    """The key is made on first use, in a file that only its owner can read."""
    try:
        if not path.exists():
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "wb") as file:
                file.write(secrets.token_bytes(KEY_BYTES))
        key = path.read_bytes()
    except OSError as error:
        raise TripmillError(f"the secret for pseudonyms, {path}, cannot be used: {error.strerror}") from error
    if len(key) != KEY_BYTES:
        raise TripmillError(f"{path} is damaged; restore it, or delete it to get new pseudonyms")
    return key
