"""Create or update .venv, then run one of the project's commands in it."""

# This file must parse on Python 3.8, so that the version check can report an error.
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
FINGERPRINT_PATH = VENV / "installed.txt"
MINIMUM_PYTHON = (3, 15)
PARALLEL_OPTIONS = ("--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal")

COMMANDS = {
    "build": "run the chapters and build the site",
    "test": "run the tests; further arguments go to pytest",
    "lab": "open working copies of the chapters in JupyterLab",
    "pdf": "make the book as a PDF",
    "figures": "export every figure for slides",
    "release": "write the problem sets and their keys",
    "grade": "grade submissions: grade ps1 FOLDER --out DIR",
    "mark": "mark the written answers: mark ps1 --out DIR",
    "bench": "measure accuracy and speed beside SciPy",
    "misprints": "check that misprinted formulas fail their tests",
    "lint": "check style, types and imports",
}


def get_module_name(command: str) -> str:
    exceptions = {"test": "pytest", "bench": "benchmarks"}
    return exceptions.get(command, f"booktools.commands.{command}")


def format_usage() -> str:
    lines = [f"  {name:<10} {purpose}" for name, purpose in COMMANDS.items()]
    return "\n".join(["Usage: python run.py COMMAND", "", *lines])


def compute_fingerprint() -> str:
    """Hash the requirements and ROOT, since a moved virtual environment is broken."""
    digest = hashlib.sha256(os.fsencode(ROOT))
    for name in ("requirements.txt", "pyproject.toml", "tooling/pyproject.toml"):
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def run_command(*command: object) -> bool:
    """Return whether `command` exits with status 0."""
    return subprocess.call([str(word) for word in command], cwd=ROOT) == 0


def has_matching_python() -> bool:
    """Whether .venv runs, on the same minor version of Python as this process."""
    script = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    return PYTHON.exists() and run_command(PYTHON, "-c", script)


def prepare_venv() -> None:
    if PYTHON.exists() and FINGERPRINT_PATH.exists():
        if FINGERPRINT_PATH.read_text() == compute_fingerprint():
            return
        FINGERPRINT_PATH.unlink()
    print("Setting up .venv from requirements.txt ...", flush=True)
    # Without --clear, venv keeps the links to the interpreter that first created it.
    options = [] if has_matching_python() else ["--clear"]
    if not run_command(sys.executable, "-m", "venv", *options, VENV):
        sys.exit(
            "Python could not make .venv. On Debian or Ubuntu, install the package "
            "python3-venv, then run this command again."
        )
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    uv = (PYTHON, "-m", "uv", "pip", "install", "--quiet", "--python", PYTHON)
    # uv takes seconds, but only pip knows of a mirror set in pip's configuration.
    requirements = ("-r", "requirements.txt")
    installed_by_uv = run_command(*pip, "uv") and run_command(*uv, *requirements)
    if not (installed_by_uv or run_command(*pip, *requirements)):
        sys.exit(
            "The packages could not be installed; the reason is above. If a download "
            "failed, run this command again. If a package failed to build, it is not "
            "ready for this Python or this computer: use the version of Python that "
            ".python-version names."
        )
    FINGERPRINT_PATH.write_text(compute_fingerprint())


def main(arguments: "list[str]") -> int:
    if sys.version_info < MINIMUM_PYTHON:
        sys.exit(
            "This book needs Python {}.{} or later, and this is Python {}.{}. Get a "
            "newer one from python.org and run this command with it. If a virtual "
            "environment is active, run `deactivate` first.".format(
                *MINIMUM_PYTHON, *sys.version_info[:2]
            )
        )
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(format_usage())
        return 0
    command, *rest = arguments
    if command not in COMMANDS:
        sys.exit(f"There is no command {command!r}.\n\n{format_usage()}")
    prepare_venv()
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(BIN), os.environ.get("PATH", "")]),
        "PYTHONUTF8": "1",
    }
    # Without bytecode, every chapter would compile SciPy and pandas anew.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # Paths given to the other commands are relative to the user's working directory.
    if command == "test":
        os.chdir(ROOT)
        rest = [*PARALLEL_OPTIONS, *rest]
    # With -P, no module there, such as a student's random.py, is imported.
    tool = [str(PYTHON), "-P", "-m", get_module_name(command), *rest]
    if os.name == "posix":
        # Replace this process, so that a signal sent to it can't orphan the command.
        os.execve(PYTHON, tool, environment)
    process = subprocess.Popen(tool, env=environment)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue  # The tool got the same Ctrl-C, and decides how to stop.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
