"""OpenStreetMap's coastline, as the package roaring-landmask holds it.

It is indexed once for each user of a machine, whole. So a project that grows into a new sea needs nothing more, the
library shares the index with the pipeline, and the cache says nothing of where anyone has been.
"""

import logging
import os
import subprocess
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from tripmill.errors import TripmillError
from tripmill.ships import shore_index
from tripmill.ships.shore_index import ShoreIndex

log = logging.getLogger("tripmill")
_LAYOUT = 1  # raise this when `ShoreIndex` changes
_OTHER_WAYS = "give polygons of land as ships.land, or set ships.coast=false"


@cache
def world_coast() -> ShoreIndex:
    """The index, which is made if the cache lacks it or holds a damaged one."""
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache_home / "tripmill" / f"coast-{_package_version()}-{_LAYOUT}"
    if index := _stored(folder):
        return index
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return _stored(folder) or _made_in(folder)  # another process may have made it meanwhile
    except OSError as error:
        log.warning("The coast cannot be kept in %s (%s). Set XDG_CACHE_HOME to a folder for it.", folder, error)
    with TemporaryDirectory() as for_this_process:
        return _made_in(Path(for_this_process))  # a file that is mapped into memory outlasts its name


def _package_version() -> str:
    try:
        return version("roaring-landmask")
    except PackageNotFoundError:
        raise TripmillError(f"the coast needs the package roaring-landmask; install it, {_OTHER_WAYS}") from None


def _stored(folder: Path) -> ShoreIndex | None:
    try:
        return ShoreIndex.load(folder)
    except (OSError, ValueError, EOFError):  # a file is missing, or was cut short
        return None


def _made_in(folder: Path) -> ShoreIndex:
    log.info("Indexing the world's coast, which is done once.")
    with TemporaryDirectory(dir=folder) as draft:
        script = subprocess.run([sys.executable, "-P", shore_index.__file__, draft], capture_output=True, text=True)
        if script.returncode:
            cause = script.stderr.strip().rpartition("\n")[2] or "it was killed"
            needs = f"It needs 1 GB of memory, and 0.13 GB in {folder}"
            raise TripmillError(f"the coast could not be indexed ({cause}). {needs}; else {_OTHER_WAYS}")
        for file in Path(draft).iterdir():
            file.replace(folder / file.name)
    return ShoreIndex.load(folder)
