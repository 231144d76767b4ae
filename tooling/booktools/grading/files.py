"""Digests, portable file names and atomic writes."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def compute_digest(*values: object) -> str:
    """Stored in grades.csv, so it must never change."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:12]


def hash_file(path: str | Path) -> str:
    """The SHA-256 of a regular file; empty for a link or an unreadable path."""
    if (file := Path(path)).is_file() and not file.is_symlink():
        with suppress(OSError), file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return ""


def hash_files(paths: Iterable[str | Path]) -> str:
    return compute_digest(sorted(map(hash_file, paths)))


def make_slug(student: str) -> str:
    """A file name that is legal on every system, and unique to `student`."""
    words = re.sub(r"\W+", "-", student).strip("-")[:40]
    return f"{words or 'student'}-{compute_digest(student)[:6]}"


def write_atomically(path: Path, content: str | bytes | Path) -> None:
    """Replace `path` atomically with `content`, or with a copy of that file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{compute_digest(path.name)}.{os.getpid()}.part")
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if isinstance(raw, Path):
            shutil.copyfile(raw, temporary)
        else:
            temporary.write_bytes(raw)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
