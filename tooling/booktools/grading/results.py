"""The records of a grading run. Their field names are the keys of stored JSON."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Graded:
    """The result of running a notebook, which is independent of who submitted it."""

    marks: dict[str, float | None]  # None requires a manual mark
    failures: dict[str, str] = field(default_factory=dict)  # shown to the student
    notes: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of each problem's answer
    cells: list[dict[str, str]] = field(default_factory=list)  # html, and source
    answers: dict[str, list[int]] = field(default_factory=dict)  # indices in `cells`
    stray: list[int] = field(default_factory=list)  # cells under no question
    details: dict[str, str] = field(default_factory=dict)  # `failures`, unredacted


@dataclass(frozen=True)
class Submission:
    """One student's files and, once they are graded, the automatic marks."""

    student: str
    entry: str = ""  # the student's file or directory in the download
    system: str = ""  # the LMS that named `entry`
    id: str = ""  # the student's identifier in that LMS
    path: str = ""  # of the notebook to grade; empty if there is none, or several
    notebook: str = ""  # its digest
    choice: str = ""  # a digest of the candidate notebooks, if there are several
    blank: bool = False  # whether the notebook equals the handout
    others: list[str] = field(default_factory=list)  # paths of the attachments
    files: str = ""  # their digest
    notes: list[str] = field(default_factory=list)  # shown only to the instructor
    marks: dict[str, float | None] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)  # of each problem's answer
    run: str = ""  # the name of its Graded record
    key: str = ""  # the fingerprint of the set that graded it
    replaced: list[str] = field(default_factory=list)  # digests of earlier versions
    source: str = ""  # the notebook's path in the download
    created: int = 0  # when the student was first graded, in microseconds

    @property
    def has_answers(self) -> bool:
        return bool(self.notebook) and not self.blank
