#!/usr/bin/env bash
# usage: mpilab-install-toolchain [PREFIX [PACKAGE...]]
# Installs GCC and CMake from conda-forge into PREFIX/lib/mpilab-toolchain, unless those on PATH are
# current. PREFIX defaults to that of this mpilab. Each PACKAGE is installed beside CMake.
# ./run and Gradescope's setup.sh source this file for its functions.

gcc_version=16
cmake_version=4.4

fail() {
  printf '%s\n' "error: $1" "${@:2}" >&2
  exit 1
}

# usage: has_version MINIMUM COMMAND...; the command's first line must end in its version.
has_version() {
  local version
  version=$("${@:2}" 2>/dev/null | sed -n '1s/^\(.* \)\?\([0-9][0-9.]*\)[^ ]*$/\2/p')
  [[ $version ]] && printf '%s\n' "$1" "$version" | sort --version-sort --check=quiet
}

# usage: install_from_conda ENVIRONMENT_DIRECTORY PACKAGE...
install_from_conda() {
  local tool action=create
  tool=$(type -P micromamba || type -P mamba || type -P conda) ||
    fail "mpilab gets ${*:2} from conda-forge, which needs no root. That needs micromamba," \
      "mamba or conda, and none is on your PATH. micromamba is one file: get it as the Mamba" \
      "project's installation guide says, put it in a directory on your PATH, and run this again." \
      "On a cluster, look for one of the three in the output of: module avail"
  # Its mpicxx and its compiler's specs name the directory without quotes.
  [[ $1 != *[[:space:]]* ]] ||
    fail "conda-forge's compilers do not work under '$1', which has a space in it." \
      "Move mpilab to a path without one, and run this again."
  [[ ! -d $1/conda-meta ]] || action=install
  echo "Installing from conda-forge into $1: ${*:2}" >&3
  "$tool" "$action" --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" ||
    fail "${tool##*/} could not install the packages. Fix the error above, and run this again."
}

# usage: write_launcher FILE COMMAND...
write_launcher() {
  printf '#!/bin/sh\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$1"
  chmod 755 "$1"
}

# usage: install_toolchain PREFIX [PACKAGE...]; afterwards PATH and CXX select current tools.
install_toolchain() {
  local directory=$1/lib/mpilab-toolchain packages=("${@:2}") name
  [[ ! -d $directory/bin ]] || PATH=$directory/bin:$PATH
  if ! has_version $gcc_version "${CXX:=g++}" -dumpfullversion; then
    CXX=$directory/bin/g++
    if [[ ! -x $CXX ]]; then
      # The compiler has an environment of its own, because it searches that before the system.
      install_from_conda "$directory/gcc" "gxx=$gcc_version"
      mkdir -p "$directory/bin"
      for name in cc gcc c++ g++; do  # --sysroot gives them the system's libraries and MPI
        write_launcher "$directory/bin/$name" "$directory/gcc/bin/$name" --sysroot=/
      done
    fi
  fi
  has_version $cmake_version cmake --version || packages+=("cmake=$cmake_version")
  if ((${#packages[@]})); then
    install_from_conda "$directory/tools" "${packages[@]}"
    mkdir -p "$directory/bin"
    for name in cmake cpack ctest; do
      [[ ! -x $directory/tools/bin/$name ]] ||
        write_launcher "$directory/bin/$name" "$directory/tools/bin/$name"
    done
  fi
  [[ ! -d $directory/bin || $PATH == "$directory/bin":* ]] || PATH=$directory/bin:$PATH
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  set -euo pipefail
  exec 3>&1
  if [[ ${1:-} == -* ]]; then
    sed -n '2,4s/^# //p' "$0"
    exit
  fi
  umask 022  # Submissions are compiled by another user.
  prefix=$(realpath "${1:-$(dirname "$(readlink -f "$0")")/..}")
  PATH=$PATH:$prefix/lib/mpilab  # The students' package carries a micromamba there.
  install_toolchain "$prefix" "${@:2}"
  echo "mpilab has GCC $gcc_version and CMake $cmake_version."
  if [[ -d $prefix/lib/mpilab-toolchain/bin ]]; then
    echo "For the mpicc and mpicxx that you type to use them too, type:"
    printf "  export PATH=%q:\$PATH\n" "$prefix/lib/mpilab-toolchain/bin"
  fi
fi
