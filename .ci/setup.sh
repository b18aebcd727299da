# Shared by the run scripts: installs what is missing, and builds. Messages go to standard error.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
build_packages=(g++ cmake ninja-build git libeigen3-dev libfmt-dev libcli11-dev nlohmann-json3-dev
  libsimdjson-dev libutf8proc-dev)

micromamba=$(type -P micromamba || echo "${MAMBA_EXE:-}")

# Succeeds for a path in a conda environment.
is_in_conda() { [[ -d $1/conda-meta ]] || { [[ $1 == /*/* ]] && is_in_conda "${1%/*}"; }; }

# With apt, the scripts use Debian's compilers and libraries. An active conda environment would
# mix its own into the build, so it is taken out of every variable that leads there.
leave_conda() {
  local name entry entries kept
  for name in PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH CC CXX; do
    [[ -n ${!name:-} ]] || continue
    IFS=: read -ra entries <<<"${!name}"
    kept=
    for entry in "${entries[@]}"; do is_in_conda "$entry" || kept+=${kept:+:}$entry; done
    if [[ -n $kept ]]; then export "$name=$kept"; else unset "$name"; fi
  done
  # Conda's compiler packages set this, together with their own tools and flags.
  [[ -z ${CONDA_BUILD_SYSROOT:-} ]] || unset CC CXX AR LD RANLIB {C,CXX,CPP,LD}FLAGS CMAKE_ARGS
  unset CONDA_PREFIX CONDA_BUILD_SYSROOT
}
if command -v apt-get >/dev/null; then leave_conda; fi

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
  if [[ $(cat "$folder/.packages" 2>/dev/null) != "$*" ]]; then
    [[ -n $micromamba ]] || return 1
    echo "Installing from conda-forge into $folder: $*" >&2
    "$micromamba" create -y -q -p "$folder" -c conda-forge "$@" </dev/null >&2 || return 1
    echo "$*" >"$folder/.packages"
  fi
  # Its Python must see none of the caller's packages, or pip would remove their runebook.
  unset PYTHONPATH PYTHONHOME PIP_TARGET PIP_PREFIX PIP_USER
  export PYTHONNOUSERSITE=1 PIP_CONFIG_FILE=/dev/null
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
    tokenizers transformers safetensors scikit-learn polars matplotlib-base 'libblas=*=*openblas'
}

# install_package [FOLDER]: installs the checkout into that or another environment.
install_package() {
  local folder=${1:-$root/build/python}
  "$folder/bin/python" -m pip install --quiet --no-build-isolation --no-index \
    --root-user-action=ignore -Cbuild-dir="$folder-package" "$root" </dev/null >&2
}
