"""Short names for plain values, by which settings, files and models are told apart."""

import json
from hashlib import blake2b


def digest(*values: object) -> str:
    """Sixteen hexadecimal digits that depend on nothing but the values."""
    return blake2b(json.dumps(values, sort_keys=True, default=str).encode(), digest_size=8).hexdigest()


def model_version(content: object) -> str:
    """The version of a model, given as plain JSON. It is the same in a notebook as in the table `models`."""
    return digest(json.dumps(content, sort_keys=True))
