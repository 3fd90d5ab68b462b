"""Writing a file so that a failure leaves the old one as it was."""

import csv
import errno
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ravine.core.errors import BadInput
from ravine.core.progress import Report, silent

# A spreadsheet would run such a cell, unless it is a plain number.
FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?$)\s*[-+=@]|[\t\r]")


def check_target(file: Path) -> None:
    """Refuse, before any slow work, a file that could never be written."""
    if sys.platform == "win32" and (found := re.search(r'[<>:"|?*]', file.name)):
        raise BadInput(f"{file}: on Windows, a file's name cannot have {found[0]} in it")
    if not file.absolute().parent.is_dir():
        raise BadInput(f"{file}: there is no folder {file.parent}")
    if file.exists() and not file.is_file():
        raise BadInput(f"{file}: this is a folder or a device, not a file")
    if not all(os.access(path, os.W_OK) for path in (file.resolve().parent, file) if path.exists()):
        raise PermissionError(errno.EACCES, "no permission to write there", str(file))


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """An absolute path beside `file` to write to. It becomes `file` only if all goes well."""
    check_target(file)
    target = file.resolve()
    draft = target.with_name(f".ravine-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        try:
            draft.replace(target)
        except PermissionError as error:  # Windows keeps a file that is open in place
            advice = "it cannot be replaced; if another program has it open, close it there"
            raise PermissionError(error.errno, advice) from error
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(file)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_file(file: Path, content: bytes) -> None:
    with replacing(file) as draft:
        draft.write_bytes(content)


def write_table(file: Path, rows: Iterable[Iterable[object]], report: Report = silent) -> None:
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        for count, row in enumerate(rows):
            if count % 256 == 0:
                report(0.5)
            writer.writerow(
                [f"'{c}" if isinstance(c, str) and FORMULA.match(c) else c for c in row]
            )


def version(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file does; None if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
