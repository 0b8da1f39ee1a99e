#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
# Any arguments go to CMake.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"
prefix=$PWD
exec 3>&1
umask 022  # Submissions are compiled by another user.

packages=(
  g++ make mpich libmpich-dev nlohmann-json3-dev libcli11-dev libfmt-dev libicu-dev bubblewrap
  ca-certificates python3 python3-{jinja2,jsonschema,numpy,psutil,rich}
  @PACKAGES@
)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${packages[@]}"
fi

# The image's GCC, CMake and Python may be older than mpilab's.
python=/usr/bin/python3 python_packages=()
# shellcheck source=setup/toolchain.sh
source share/mpilab/setup/toolchain.sh
if ! has_version @PYTHON_VERSION@ $python --version; then
  python=$prefix/lib/mpilab-toolchain/tools/bin/python3
  python_packages=(python jinja2 jsonschema numpy psutil rich)
fi
chmod +x lib/mpilab/micromamba
PATH=$PATH:$prefix/lib/mpilab
install_toolchain "$prefix" "${python_packages[@]}"

cd share/mpilab
cmake --preset grader -DCMAKE_CXX_COMPILER="$(command -v "$CXX")" -DMPILAB_PYTHON="$python" \
  -DMPI_CXX_COMPILER=/usr/bin/mpicxx.mpich -DMPIEXEC_EXECUTABLE=/usr/bin/mpiexec.mpich \
  -DMPILAB_SIMGRID=@SIMGRID@ "$@"
cmake --build build --parallel 2 --target @TARGETS@
cp -r build/bin build/lib "$prefix"
cp build/share/mpilab/build.json .
rm -r build
cd "$prefix"
chmod +x bin/mpilab

# If the reference does not earn every point here, the image is not built, and its log says why.
assignment=@ASSIGNMENT@
if [[ $assignment ]]; then
  chmod a+rx . lib
  chmod -R a+rX lib/mpilab
  bin/mpilab grade --rubric="$assignment" --no-sandbox
fi
