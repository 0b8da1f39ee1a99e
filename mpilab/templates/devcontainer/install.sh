#!/bin/sh
# Installs an MPI, and mpilab if the kit has its package in tools/. Run it as root, with the kit's
# folder as its argument.
set -eu
set -- "$(realpath "$1")"/tools/mpilab-student_*.deb
[ -e "$1" ] || set -- g++ mpich libmpich-dev

export DEBIAN_FRONTEND=noninteractive
apt-get update </dev/null
apt-get install -y gdb make sudo "$@" </dev/null

# Marks are given with a newer GCC and CMake than the system's. Without them mpilab still works.
if command -v mpilab-install-toolchain >/dev/null; then
  mpilab-install-toolchain </dev/null || echo "warning: mpilab will use the system's compiler" >&2
fi

id student >/dev/null 2>&1 || useradd --create-home --shell /bin/bash student
echo 'student ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/student
