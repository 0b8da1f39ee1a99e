#!/usr/bin/env bash
# For ./run: one environment of conda-forge's packages, which needs neither root nor Debian.
# shellcheck disable=SC2034  # ./run reads what this file sets

conda_folder=$PWD/build/conda

from_conda() {
  local package name version missing=() bin=$conda_folder/bin
  for package in $(packages_of conda "$@"); do
    IFS="=" read -r name version <<<"$package"
    compgen -G "build/conda/conda-meta/$name-${version:-[0-9]}*.json" >/dev/null ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || install_from_conda "$conda_folder" "${missing[@]}"
  PATH=$bin:$PATH
  cmake_options=(-DMPILAB_CONDA="$conda_folder" -DCMAKE_PREFIX_PATH="$conda_folder"
    -DCMAKE_CXX_COMPILER="$bin/c++" -DMPILAB_PYTHON="$bin/python3"
    -DMPI_CXX_COMPILER="$bin/mpicxx" -DMPIEXEC_EXECUTABLE="$bin/mpiexec")
}
