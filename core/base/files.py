"""Writing a file so that a failure leaves the old one as it was."""

import csv
import errno
import gzip
import hashlib
import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent
from ravine.core.base.signals import raising_on_signals

# A spreadsheet would run such a cell, unless it is a plain number.
FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?$)\s*[-+=@]|[\t\r]")


def expand_home(path: str | os.PathLike[str]) -> Path:
    """Expand a leading `~`. Unlike Path.expanduser, it leaves `~old.csv` and `./~` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def real(path: Path) -> Path:
    """The absolute path without links. Unlike Path.resolve, it raises nothing."""
    with suppress(ValueError):  # a null character
        return Path(os.path.realpath(path))
    return path


def same_file(one: Path, other: Path) -> bool:
    """Whether two names lead to one file that exists, by any link or spelling."""
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def open_unzipped(path: Path) -> io.BufferedIOBase:
    """Open a file to read its bytes, whether it is gzipped or not."""
    with path.open("rb") as file:
        is_zipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_zipped else path.open("rb")


def check_target(file: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any slow work, a file that could never be written or is one of `inputs`."""
    if sys.platform == "win32" and (found := re.search(r'[<>:"|?*]', file.name)):
        raise BadInput(
            tr(
                "{path}: on Windows, a file's name cannot have {sign} in it",
                path=file,
                sign=found[0],
            )
        )
    try:
        file.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise BadInput(
                tr("{path}: a symbolic link on this path leads back to itself", path=file)
            ) from None
    if not file.absolute().parent.is_dir():
        raise BadInput(tr("{path}: there is no folder {folder}", path=file, folder=file.parent))
    if file.exists() and not file.is_file():
        raise BadInput(tr("{path}: this is a folder or a device, not a file", path=file))
    for read in inputs:
        if same_file(file, read):
            raise BadInput(
                tr(
                    "{path}: this would replace the input {name}; choose another name",
                    path=file,
                    name=read.name,
                )
            )
    if not all(os.access(path, os.W_OK) for path in (real(file).parent, file) if path.exists()):
        raise PermissionError(errno.EACCES, tr("no permission to write there"), str(file))


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """An absolute path beside `file` to write to. It becomes `file` only if all goes well."""
    with replacing_all([file]) as (draft,):
        yield draft


@contextmanager
def replacing_all(files: Sequence[Path], outdated: Iterable[Path] = ()) -> Iterator[list[Path]]:
    """A draft for each of `files`. Once all are written, they replace these and `outdated`."""
    for file in files:
        check_target(file)
    targets, leftovers = [real(file) for file in files], set(outdated) - set(files)
    drafts = [path.with_name(f".ravine-{secrets.token_hex(8)}{path.suffix}") for path in targets]
    with raising_on_signals():
        try:
            yield drafts
            for draft, target in zip(drafts, targets, strict=True):
                with draft.open("rb+") as written:
                    os.fsync(written.fileno())
                if target.exists():
                    shutil.copymode(target, draft)
            try:
                _put_in_place(drafts, targets, leftovers)
            except (KeyboardInterrupt, SystemExit):  # half of the files would be new
                _put_in_place(drafts, targets, leftovers)
                raise
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), str(files[0])) from error
        finally:
            for draft in drafts:
                draft.unlink(missing_ok=True)


def _put_in_place(drafts: list[Path], targets: list[Path], leftovers: set[Path]) -> None:
    try:
        for draft, target in zip(drafts, targets, strict=True):
            if draft.exists():
                draft.replace(target)
        for file in leftovers:
            file.unlink(missing_ok=True)
    except PermissionError as error:  # Windows keeps a file that is open in place
        advice = tr("it cannot be replaced; if another program has it open, close it there")
        raise PermissionError(error.errno, advice) from error


def write_file(file: Path, content: bytes) -> None:
    with replacing(file) as draft:
        draft.write_bytes(content)


def write_table(file: Path, rows: Iterable[Iterable[object]], report: Report = silent) -> None:
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        for count, line in enumerate(csv_lines(rows)):
            if count % 256 == 0:
                report(0.5)
            stream.write(line)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Each row as a line of CSV, in which no text is a spreadsheet's formula."""
    writer = csv.writer(SimpleNamespace(write=str))  # writerow returns what write does
    for row in rows:
        yield writer.writerow(
            f"'{c}" if isinstance(c, str) and FORMULA.match(c) else c for c in row
        )


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(path: Path) -> str:
    """Changes when the file's content does; empty if it is not a file that can be read."""
    try:
        return sha256(path) if path.is_file() else ""
    except OSError:
        return ""


def version(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file does; None if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
