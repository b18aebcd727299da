# Shared by the run scripts: installs what is missing, and builds. Messages go to standard error.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)
build_packages=(g++ cmake ninja-build git libeigen3-dev libfmt-dev libcli11-dev nlohmann-json3-dev
  libsimdjson-dev libutf8proc-dev)

# need PACKAGE...: on a system without apt it does nothing, and CMake fetches the libraries.
need() {
  command -v apt-get >/dev/null || return 0
  local missing=() sudo=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing missing Debian packages: ${missing[*]}" >&2
  {
    "${sudo[@]}" apt-get update -qq || true
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } </dev/null >&2 || echo "Could not install them; going on without." >&2
}

# need_conda FOLDER PACKAGE...: an environment from conda-forge. Fails if there is no micromamba.
need_conda() {
  local folder=$1
  shift
  [[ $(cat "$folder/.packages" 2>/dev/null) == "$*" ]] && return 0
  command -v micromamba >/dev/null || return 1
  echo "Installing from conda-forge into $folder: $*" >&2
  micromamba create -y -q -p "$folder" -c conda-forge "$@" </dev/null >&2 &&
    echo "$*" >"$folder/.packages"
}

# python_with MODULES: prints the first interpreter that can import them.
python_with() {
  local python
  for python in "${PYTHON:-python3}" /usr/bin/python3; do
    "$python" -c "import $1" 2>/dev/null && command -v "$python" && return 0
  done
  echo "No Python can import $1. Install them, or set PYTHON." >&2
  return 1
}

# configure FOLDER [CMAKE OPTION...]
configure() {
  local folder=$1 generator=()
  shift
  [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null && generator=(-G Ninja)
  cmake -S "$root" -B "$folder" ${generator[@]+"${generator[@]}"} --log-level=NOTICE "$@" \
    </dev/null | sed '/^-- /d' >&2
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$jobs" ${1+--target "$@"} </dev/null |
    sed -e '/^ninja: no work/d' -e '/Re-checking globbed/d' >&2
}

# need_python: the environment in build/python that builds and tests the Python package.
need_python() {
  need_conda "$root/build/python" python=3.12 pip nanobind scikit-build-core numpy scipy pytest mypy \
    pytorch-cpu onnx onnxscript onnxruntime onnxruntime-cpp pyarrow datasets distributed \
    tokenizers transformers polars matplotlib-base 'libblas=*=*openblas'
}

# install_package [FOLDER]: installs the checkout into that or another environment.
install_package() {
  local folder=${1:-$root/build/python}
  "$folder/bin/python" -m pip install --quiet --no-build-isolation --no-index \
    --root-user-action=ignore -Cbuild-dir="$folder-package" "$root" </dev/null >&2
}
