"""`tripmill withdraw` and `tripmill forget`: find what is meant, ask, and run the flow."""

import os
from pathlib import Path

import pandas as pd

from tripmill.errors import TripmillError, UsageError
from tripmill.flows.launch import recorded, session
from tripmill.flows.messages import announce, explaining_failure
from tripmill.forgetting import Forgotten, digest_of
from tripmill.project import Project
from tripmill.tasks.run import Withdrawal
from tripmill.warehouse import reading

_MOST_LISTED = 20


def withdraw(project: Project, file: str, revision: int | None, *, ask: bool) -> int:
    """Take out the records of a file, and give the exit status."""
    withdrawal, deliveries = _deliveries_named(project, file, revision)
    for row in deliveries.head(_MOST_LISTED).itertuples():
        print(f"{row.file}, revision {row.revision}, read on {row.arrived_at:%Y-%m-%d}: {row.records:,} records")
    if len(deliveries) > _MOST_LISTED:
        print(f"and {len(deliveries) - _MOST_LISTED:,} more")
    if revision is not None and deliveries.follows_pruned.any():
        print("Pruning has dropped earlier versions' copies of these records, so those cannot count in their place.")
    if ask and not _agrees("Take these records out? Earlier runs keep them until they are pruned."):
        raise TripmillError("nothing was withdrawn")
    with session(checks=True), explaining_failure():
        from pydantic import SecretStr

        from tripmill.flows import pipeline

        ended = recorded(pipeline.withdraw, str(project.folder), SecretStr(withdrawal.file), revision)
    print(f"{withdrawal.file} is withdrawn. It is read again only if it changes, or under another name.")
    return announce(project, ended)


def forget(project: Project, subject: str, *, ask: bool) -> None:
    """Erase a subject, and list the files that the user has yet to clean."""
    holding, unreadable = _files_holding(project, subject)
    question = f"Erase {subject} from {project.folder}, with every earlier run and report? It cannot be undone."
    if ask and not _agrees(question):
        raise TripmillError("nothing was erased")
    with session(), explaining_failure():
        from pydantic import SecretStr

        from tripmill.flows import pipeline

        ended = recorded(pipeline.forget, str(project.folder), SecretStr(subject))
    print(f"{subject} is erased, and will not be ingested again. Report: {ended.report}")
    print("tripmill changes no input or export. Delete the subject from your exports, and from these files:")
    print("\n".join(f"  {file}" for file in holding))
    if unreadable:
        print("These files could not be read, so they may hold the subject too:")
        print("\n".join(f"  {file}" for file in unreadable))


def _deliveries_named(project: Project, file: str, revision: int | None) -> tuple[Withdrawal, pd.DataFrame]:
    """The file may be named as the tables name it, or by a path from the project or from the working folder."""
    with reading(project) as database:
        deliveries = database.query("warehouse/withdrawable")
    paths = [project.path(file), Path(file).expanduser().absolute(), Path(file).expanduser().resolve()]
    relative_paths = [os.path.relpath(path, project.folder) for path in paths]
    for name in (file, *relative_paths, *map(os.path.normpath, paths)):
        withdrawal = Withdrawal(name, revision)
        is_meant = [withdrawal.covers(row.file, row.revision) for row in deliveries.itertuples()]
        if any(is_meant):
            return withdrawal, deliveries[is_meant]
    version = "" if revision is None else f"revision {revision} of "
    raise UsageError(f"the warehouse holds no {version}{file}; the table `files` lists what it holds")


def _files_holding(project: Project, subject: str) -> tuple[list[str], list[str]]:
    """The files that hold a subject's records or bear their id; and the other files that could not be read."""
    with reading(project) as database:
        files = database.query("warehouse/holding", subject=subject)
    named = Forgotten.of([digest_of(subject)])
    is_named = files.file.map(named.masked) != files.file
    is_holding = files.has_records | (is_named & (files.is_unreadable | files.is_withdrawn))
    if not is_holding.any():
        raise UsageError(f"the warehouse has no subject {subject!r}")
    settings = project.settings()
    own_files = [
        settings.survey.corrections,
        settings.survey.weights,
        settings.subjects.path,
        settings.detours.verdicts,
    ]
    present_own_files = [file for file in own_files if file and project.path(file).exists()]
    return [*files.file[is_holding], *present_own_files], list(files.file[files.is_unreadable & ~is_holding])


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise UsageError("there is nobody to ask; add --yes to go ahead") from None
