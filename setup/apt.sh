#!/usr/bin/env bash
# For ./run: the packages of Debian or Ubuntu.
# shellcheck disable=SC2034  # packages.sh and ./run read what this file sets

# Many accounts have a sudo command that they may not use. Asking in this way needs no password.
may_install() {
  [[ $(id -u) == 0 ]] ||
    { command -v sudo >/dev/null && [[ $(LC_ALL=C sudo -nv 2>&1) != *'may not run sudo'* ]]; }
}

as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# Debian 13 has no similarity tester, and Ubuntu no Chromium. Without its lists, apt cannot tell.
apt_lacks() {
  [[ $(apt-get indextargets) && $(LC_ALL=C apt-cache policy "$1") != *'Candidate: '[0-9]* ]]
}

find_missing() {
  local package
  missing=()
  for package in $(packages_of debian "$@"); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      apt_lacks "$package" || missing+=("$package")
  done
}

# Installs what is missing for these uses. If it may not, it leaves that list in `missing`.
apt_install() {
  find_missing "$@"
  ((${#missing[@]})) || return 0
  if ! may_install; then
    say "Packages are missing, and you may not install them. An administrator could, with:" \
      "  apt-get install ${missing[*]}"
    return
  fi
  as_root apt-get update -qq
  find_missing "$@"
  say "Installing missing packages: ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
  missing=()
}

# Ubuntu 24.04's MPICH does this. Any other failure is for mpilab doctor to explain.
mpich_starts_lone_ranks() {
  local probe=build/try_mpich
  mkdir -p build
  mpicxx.mpich mpilab/native/print_world.cpp -o "$probe" 2>/dev/null &&
    [[ $(timeout 30 mpiexec.mpich -n 2 "$probe" </dev/null 2>&1 | grep -c '^world 1 ') == 2 ]]
}

# The libraries of such a system, as of Ubuntu 22.04, are too old as well.
python_is_too_old() {
  local minimum
  minimum=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
  # shellcheck disable=SC2016  # dpkg-query expands it
  ! has_version "$minimum" dpkg-query -W -f '${Version}\n' python3 &&
    say "This system's Python is older than $minimum."
}

# Sets apt_has_served, unless conda-forge must step in.
from_apt() {
  local missing
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "This system has no apt."
    return
  fi
  apt_install "$@"
  if ((${#missing[@]})) || python_is_too_old; then return; fi
  if mpich_starts_lone_ranks; then
    say "This system's MPICH starts every rank as rank 0 of 1, so mpilab cannot use it."
    apt_install openmpi
    ((${#missing[@]} == 0)) || return 0
    say "Using Open MPI in its place."
    cmake_options+=(-DMPI_CXX_COMPILER="$(command -v mpicxx.openmpi)"
      -DMPIEXEC_EXECUTABLE="$(command -v mpiexec.openmpi)")
  fi
  install_toolchain "$PWD/build"
  cmake_options+=(-DCMAKE_CXX_COMPILER="$(command -v "$CXX")")
  apt_has_served=yes
}
