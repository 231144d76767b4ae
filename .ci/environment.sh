# Functions for the scripts that test in a separate virtual environment. Needs .venv.

# create_environment NAME PYTHON_VERSION. uv downloads that Python if it finds none.
create_environment() {
  export VIRTUAL_ENV="$PWD/_build/$1"
  # pyenv exposes only the selected version, which .python-version would set.
  PYENV_VERSION=$2 .venv/bin/uv --quiet venv --clear --python "$2" "$VIRTUAL_ENV"
}

install_packages() {
  .venv/bin/uv --quiet pip install --python "$VIRTUAL_ENV" "$@"
}

run_pytest() {
  "$VIRTUAL_ENV/bin/python" -m pytest --quiet "$@"
}
