# shellcheck shell=bash
# What quickstart.sh and check.sh share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the Debian packages that are missing.
install_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This script needs Debian's packages. Elsewhere, install the likes of: ${missing[*]}" >&2
    echo "and then run: cmake -B build && cmake --build build" >&2
    return 1
  fi
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  if ! apt-get install --simulate "${missing[@]}" >/dev/null; then
    echo "These packages are in Debian 12. LLVM 22 needs its suite bookworm-security." >&2
    return 1
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

# build [CMAKE_OPTION...]
build() {
  local first_time=()
  [[ -e build/CMakeCache.txt ]] ||
    first_time=(-G Ninja)
  cmake -B build "${first_time[@]}" "$@"
  cmake --build build --parallel "$(nproc)"
}

# Sets python to an interpreter with PyTorch and the tools that check Python code. Debian 12 has
# neither PyTorch 2 nor ruff, so they may come from conda-forge. It is empty if they cannot.
find_python() {
  local has_all='import importlib.util as util, sys
sys.exit(not all(map(util.find_spec, "mypy numpy pytest ruff setuptools torch".split())))'
  for python in "$(command -v python3)" "$PWD/build/conda/bin/python"; do
    [[ -x $python ]] && "$python" -c "$has_all" && return
  done
  if command -v micromamba >/dev/null; then
    install_packages ca-certificates
    micromamba create -y -p "$PWD/build/conda" -c conda-forge \
      mypy numpy pytest pytorch-cpu ruff setuptools
  else
    python=
    echo "The Python tests need micromamba, or python3 with mypy, pytest, ruff, setuptools and" \
      "PyTorch." >&2
    [[ -z ${CI:-} ]]
  fi
}

# GCC 16 and CMake 4.4 are not in Debian 12, so they must be on the PATH already.
# shellcheck disable=SC2034
build_packages=(ninja-build clang-22 libclang-22-dev libclang-cpp22-dev llvm-22-dev
  libboost-context-dev libcli11-dev libfmt-dev libhwy-dev nlohmann-json3-dev)
