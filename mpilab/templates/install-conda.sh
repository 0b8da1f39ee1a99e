#!/bin/sh
# Fetches from conda-forge the packages that these tools were built with. It does not need root.
set -eu
here=$(dirname "$(readlink -f "$0")")
case $here in *' '*)
  echo "error: the compilers do not work under '$here'; move it to a path without spaces" >&2
  exit 1
  ;;
esac
if ! tool=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "error: this needs micromamba, mamba or conda on your PATH. micromamba is one file, and" \
    "the Mamba project's installation guide says how to get it." >&2
  exit 1
fi
"$tool" create --yes --prefix "$here/conda" --override-channels --channel conda-forge \
  --file "$here/packages.txt"
echo "To have mpilab, mpicc and mpirun in a terminal, type:"
echo "  export PATH=$here/bin:$here/conda/bin:\$PATH"
