"""Print the accuracy and speed tables, and save them for the book if asked to."""

import argparse
import os
import platform
from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain
from pathlib import Path

RESULTS = Path(__file__).parent / "results"


def machine() -> str:
    processor = platform.processor() or platform.machine()
    if (cpuinfo := Path("/proc/cpuinfo")).exists():
        for line in cpuinfo.read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                processor = line.partition(":")[2].strip()
    load = (
        f", load average {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
    )
    packages = [f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas")]
    return (
        f"{platform.system()} ({processor}, {os.cpu_count()} cores{load}) with Python "
        f"{platform.python_version()}, {', '.join(packages)}"
    )


def markdown(rows: Iterator[list[str]], method: str) -> Iterator[str]:
    header, first = next(rows), next(rows, None)
    if first is None:  # --only chose nothing from this table
        return
    yield f"| {' | '.join(header)} |"
    yield "|" + "---|" * len(header)
    for row in chain([first], rows):
        yield f"| {' | '.join(row)} |"
    yield ""
    yield f"{method} Measured by `python run.py bench` on {machine()}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py bench", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--save", action="store_true", help="write the tables to benchmarks/results"
    )
    choice.add_argument(
        "--only", metavar="TEXT", default="", help="time only the work that has TEXT"
    )
    parser.add_argument("tables", nargs="*", help="names of tables; by default, all")
    options = parser.parse_args()
    # Idle threads would count as processor time. NumPy reads these as it loads.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    os.environ["MPLBACKEND"] = "Agg"
    from . import accuracy, analyses, calibration, mixture, regression, speed

    tables = {
        "speed": markdown(speed.table(options.only), speed.METHOD),
        "mixture": markdown(mixture.table(options.only), mixture.METHOD),
        "regression": markdown(regression.table(options.only), regression.METHOD),
        "analyses": markdown(analyses.generate_rows(options.only), analyses.METHOD),
    }
    if not options.only:
        tables["accuracy"] = markdown(accuracy.table(), accuracy.METHOD)
        tables["calibration"] = markdown(
            calibration.generate_rows(), calibration.METHOD
        )
    if unknown := set(options.tables) - set(tables):
        parser.error(f"no table {sorted(unknown)}; choose from {list(tables)}")
    for name in options.tables or tables:
        text = ""
        for line in tables[name]:
            print(line, flush=True)
            text += line + "\n"
        print()
        if options.save:
            (RESULTS / f"{name}.md").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
