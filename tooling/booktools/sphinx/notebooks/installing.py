"""Tell a reader how to get the package, which is not on PyPI."""

from importlib.metadata import version

from sphinx.config import Config

from booktools.sphinx.notebooks.repository import repository_url

BUNDLE = "notebooks.zip"
WHEEL = f"dirichlet_book-{version('dirichlet-book')}-py3-none-any.whl"
# The newest versions of some packages would need a compiler on some laptops.
INSTALL = f'python -m pip install --prefer-binary "./{WHEEL}[lab]"'
# The lab extra, less JupyterLab: whoever reads the note has a notebook open already.
EXTRAS = "ipywidgets mpmath openpyxl"

BUNDLE_README = f"""\
The chapters of the book as Jupyter notebooks, and the package that they import.
With Python 3.13 or later, in this folder, install once:

    {INSTALL}

If pip refuses to change the system's Python, first make an environment with
"python -m venv .venv", and activate it with "source .venv/bin/activate" (on Windows,
".venv\\Scripts\\activate"). Then open the notebooks:

    python -m jupyterlab

In Google Colab, upload a notebook and follow the note under its title.
"""


def notebook_note(config: Config) -> str:
    if repository := repository_url(config):
        how = (
            "run this in a new cell, and restart the kernel:\n\n"
            f'```text\n%pip install "dirichlet-book @ git+{repository}" '
            f"{EXTRAS}\n```"
        )
    else:
        how = (
            f"download `{BUNDLE}` from the book's site, put the `.whl` file that it "
            "holds beside this notebook (in Colab, upload it in the Files pane), run "
            "this in a new cell, and restart the kernel:\n\n"
            f"```text\n%pip install ./{WHEEL} {EXTRAS}\n```"
        )
    return (
        f"A chapter of *{config.html_title}*. Its cells import the book's package, "
        f"`dirichlet_book`, which is not on PyPI. If the import fails, {how}"
    )
