#!/usr/bin/env bash
# For ./run: chooses where the packages of packages.txt come from, and gets them.
# shellcheck disable=SC2034  # ./run reads what this file sets

# shellcheck source=setup/toolchain.sh
source setup/toolchain.sh
# shellcheck source=setup/apt.sh
source setup/apt.sh
# shellcheck source=setup/conda.sh
source setup/conda.sh

cmake_options=()  # what makes CMake use the packages

say() {
  printf '%s\n' "$@" >&3
}

# usage: packages_of debian|conda USE...
packages_of() {
  awk -v source="$1" -v uses=" ${*:2} " '
    { name = source == "debian" ? $2 : $3 }
    NF && index(uses, " " $1 " ") && name != "-" { print name }' setup/packages.txt
}

# usage: get_packages [USE...], for those that are wanted besides the build's own.
get_packages() {
  local uses=(needed mpich advised build "$@")
  case $(uname -s) in
    Linux) ;;
    Darwin) fail "mpilab needs Linux. On a Mac, open this folder in its dev container." \
      "docs/install.md says how." ;;
    *) fail "mpilab needs Linux. On Windows, use WSL, or open this folder in its dev container." \
      "docs/install.md says how." ;;
  esac
  case ${MPILAB_PACKAGES:-} in
    conda) ;;
    '') [[ -d $conda_folder ]] || from_apt "${uses[@]}" ;;
    *) fail "MPILAB_PACKAGES is '$MPILAB_PACKAGES', but it can only be conda, or not set." ;;
  esac
  [[ ${apt_has_served:-} ]] || from_conda "${uses[@]}"
}
