"""Start Python for students' code: under bubblewrap by default."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from booktools.paths import ROOT

PACKAGE_DIRECTORY = Path(__file__).parent
SCRATCH_BYTES = 100_000_000
ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_NO_INDEX": "1",  # A leftover `%pip install` fails at once.
}
INSTALL_HELP = "Install it. On Debian or Ubuntu:\n\n  sudo apt install bubblewrap"
UPGRADE_HELP = """It must be version 0.8 or later, and Ubuntu 22.04 has 0.6.
In an active conda environment, this installs a new one:

  conda install -c conda-forge bubblewrap"""
APPARMOR_HELP = """AppArmor blocks it, as on Ubuntu 24.04. This gives it a profile:

  echo 'abi <abi/4.0>, profile bwrap {bwrap} flags=(unconfined) {{ userns, }}' |
    sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"""
NAMESPACES_HELP = """It needs user namespaces, which a container usually can't have.
Outside one, this allows them until the next restart:

  sudo sysctl -e user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1"""
UNCONFINED_HELP = """Or add --unconfined. Students' code can then read, change and send
anything that you can, the key included, so use an account with nothing to lose."""


def start_python(
    arguments: list[str], working_directory: Path | None = None
) -> subprocess.Popen[bytes]:
    """Start Python in a sandbox or, given a `working_directory`, without one."""
    command = [sys.executable, "-I", "-X", "utf8", *arguments]
    if working_directory:
        environment = {
            **os.environ,
            **ENVIRONMENT,
            "IPYTHONDIR": str(working_directory),
        }
    else:
        command = [shutil.which("bwrap") or "bwrap", *_build_bwrap_options(), *command]
        path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
        environment = {**ENVIRONMENT, "HOME": "/tmp", "LANG": "C.UTF-8", "PATH": path}
    return subprocess.Popen(
        command,
        cwd=working_directory,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # Ctrl-C must reach the grader alone, or it would count as a student's error.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def get_sandbox_error() -> str | None:
    """Why the sandbox can't start on this machine, with a fix; None if it can."""
    if sys.platform != "linux":
        return "Bubblewrap runs only on Linux. Grade in WSL 2 or a virtual machine."
    if not (bwrap := shutil.which("bwrap")):
        return f"Bubblewrap is missing. {INSTALL_HELP}"
    probe = start_python(["-c", "pass"])
    output = probe.communicate()[0].decode(errors="replace").strip()
    if not probe.returncode:
        return None
    advice = NAMESPACES_HELP
    if "Unknown option" in output:
        advice = UPGRADE_HELP
    elif "RTM_NEWADDR" in output or "uid map" in output:
        advice = APPARMOR_HELP.format(bwrap=Path(bwrap).resolve())
    return f"{output}\n{advice}"


@cache
def _build_bwrap_options() -> list[str]:
    options = [
        *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
        *("--die-with-parent", "--proc", "/proc", "--dev", "/dev"),
        *("--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp", "--chdir", "/tmp"),
    ]
    mounts = _list_mounts()
    for path in mounts:
        options += ["--ro-bind-try", str(path), str(path)]
    # The environment's Python may reach the real one through links elsewhere.
    link = Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if not any(link.is_relative_to(path) for path in mounts):
            options += ["--symlink", str(Path(sys.executable).resolve()), str(link)]
    for fonts in _list_font_caches():
        options += ["--ro-bind", str(fonts), f"/tmp/.cache/matplotlib/{fonts.name}"]
    for mount in ("/proc", "/dev", "/"):
        options += ["--remount-ro", mount]
    return options


def _list_mounts() -> list[Path]:
    """Programs, libraries and the package; never a directory of documents."""
    base = Path(sys.base_prefix)
    prefixes = {Path("/"), Path("/usr"), base, base.resolve(), Path(sys.prefix)}
    return [
        *sorted(
            prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64")
        ),
        Path(sys.prefix) / "pyvenv.cfg",
        Path("/usr/share/fonts"),
        ROOT / "src" / "dirichlet_book",
        PACKAGE_DIRECTORY / "sandbox",
        PACKAGE_DIRECTORY.parent / "assignments" / "checks.py",
        PACKAGE_DIRECTORY.parent / "assignments" / "__init__.py",
        *(
            package / "__init__.py"
            for package in (PACKAGE_DIRECTORY, *PACKAGE_DIRECTORY.parents[:2])
        ),
    ]


def _list_font_caches() -> list[Path]:
    """Matplotlib's list of fonts, which it would otherwise rebuild for each student."""
    import matplotlib.font_manager

    return list(Path(matplotlib.get_cachedir()).glob("fontlist-*.json"))
