"""Extract a student's zip file, within limits."""

import lzma
import re
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from booktools.grading.submissions.students import is_ignored

MAX_ZIP_MEGABYTES = 200  # uncompressed
MAX_ZIP_FILES = 200


def extract_zip(path: Path, directory: Path) -> dict[PurePosixPath, Path]:
    """Each member's extracted file, or a ValueError that completes "File x ..."."""
    extracted = {}
    try:
        with ZipFile(path) as archive:
            members = dict(_list_members(archive))
            size = sum(member.file_size for member in members.values())
            if size > MAX_ZIP_MEGABYTES * 10**6 or len(members) > MAX_ZIP_FILES:
                raise ValueError(
                    f"exceeds the limit of {MAX_ZIP_FILES} files or "
                    f"{MAX_ZIP_MEGABYTES} MB for a zip; unzip it to grade it"
                )
            for index, (name, member) in enumerate(members.items()):
                # The member's own path is untrusted, so only its last part is used.
                filename = re.sub(r"[^\w. ()-]", "_", name.name)[-60:].rstrip(". ")
                extracted[name] = target = directory / str(index) / (filename or "_")
                target.parent.mkdir(parents=True)
                with archive.open(member) as stream:  # The size in the header may lie.
                    target.write_bytes(stream.read(member.file_size))
    except BadZipFile, RuntimeError, EOFError, OSError, zlib.error, lzma.LZMAError:
        raise ValueError("is a corrupt or encrypted zip") from None
    return extracted


def _list_members(archive: ZipFile) -> Iterator[tuple[PurePosixPath, ZipInfo]]:
    members = {
        PurePosixPath(member.filename.replace("\\", "/").lstrip("/")): member
        for member in archive.infolist()
        if not (member.is_dir() or stat.S_ISLNK(member.external_attr >> 16))
    }
    environments = {name.parent for name in members if name.name == "pyvenv.cfg"}
    for name, member in sorted(members.items()):
        is_library = not environments.isdisjoint(name.parents) and not (
            name.suffix == ".ipynb" and name.parent in environments
        )
        if not is_library and not any(map(is_ignored, name.parts)):
            yield name, member
