# shellcheck shell=bash
# Makes a Python environment in a folder, installs the rest of the arguments in it, and puts it first on the PATH.
make_an_environment() {
    "$(command -v python3 || command -v python)" -m venv "$1"
    # Windows keeps an environment's programs in Scripts.
    PATH="$(cd "$1" && pwd)/bin:$(cd "$1" && pwd)/Scripts:$PATH"
    python -m pip install --quiet --disable-pip-version-check "${@:2}"
}
