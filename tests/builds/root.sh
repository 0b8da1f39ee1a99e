#!/usr/bin/env bash
# For the scripts that work in a minimal Debian of their own. They need root and debootstrap.
#   ROOT_MIRROR  Debian's mirror. The default is the one that this machine's apt uses.
#   ROOT_CACHE   a folder that keeps the base system, downloads and compiled objects between runs
#   ROOT_KEEP    a new folder in which to make the root, and leave it for tests/builds/enter-root

builds=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# usage: inside USER COMMAND
inside() {
  echo "=== $1: $2 (at $SECONDS s)"
  "$builds/enter-root" "$root" "$@"
}

install_inside() {
  inside root "apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
apt-get install -y -qq --no-install-recommends $* >/dev/null"
}

bootstrap() {
  local suite=$1 base=${ROOT_CACHE:+$ROOT_CACHE/$1/base.tar} mirror=${ROOT_MIRROR:-} proxy=
  if [[ -f $base ]]; then
    tar -C "$root" -xf "$base"
    return
  fi
  # shellcheck disable=SC2016  # apt fills it in
  [[ $mirror ]] || mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  if [[ ! $mirror ]]; then
    echo "error: this machine's apt knows no mirror of Debian; name one in ROOT_MIRROR" >&2
    exit 1
  fi
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  # It mounts /proc in the root.
  http_proxy=${http_proxy:-$proxy} unshare --mount --pid --fork --kill-child \
    debootstrap --variant=minbase "$suite" "$root" "$mirror" >/dev/null
  rm "$root"/var/cache/apt/archives/*.deb
  [[ ! $base ]] || { tar -C "$root" -cf "$base.draft" . && mv "$base.draft" "$base"; }
}

reach_network_as_host_does() {
  cp --remove-destination /etc/hosts /etc/resolv.conf "$root/etc"
  apt-config dump | sed -n '/^Acquire::https\?::Proxy/Ip' >"$root/etc/apt/apt.conf.d/proxy"
  env | sed -n '/^\(https\?\|no\)_proxy=/Ip' >>"$root/etc/environment"
}

use_cache() {
  local cache
  cache=$(realpath "$ROOT_CACHE/$1")
  mkdir -p "$cache/apt" "$root/var/cache/shared"
  install -d -m 777 "$cache/shared"
  ln -s "$cache" "$root.cache"
  printf '%s\n' CMAKE_CXX_COMPILER_LAUNCHER=ccache CONDA_PKGS_DIRS=/var/cache/shared/conda \
    CCACHE_DIR=/var/cache/shared/ccache CCACHE_UMASK=0 CCACHE_NOHASHDIR=1 CCACHE_BASEDIR=/ \
    >>"$root/etc/environment"
  install_inside ccache
}

# usage: make_root SUITE. It sets $root.
make_root() {
  local folder
  if ((EUID != 0)) || ! command -v debootstrap >/dev/null; then
    echo "error: this needs root, and Debian's package debootstrap" >&2
    exit 1
  fi
  if [[ ${ROOT_KEEP:-} ]]; then
    mkdir "$ROOT_KEEP"
    folder=$(realpath "$ROOT_KEEP")
  else
    folder=$(mktemp -d)
    # shellcheck disable=SC2064  # the variable will be gone by then
    trap "rm -rf --one-file-system ${folder@Q}" EXIT
  fi
  root=$folder/root
  install -d -m 755 "$root"
  [[ ! ${ROOT_CACHE:-} ]] || mkdir -p "$ROOT_CACHE/$1"
  bootstrap "$1"
  reach_network_as_host_does
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"  # no daemons
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
  [[ ! ${ROOT_CACHE:-} ]] || use_cache "$1"
}

add_student_with_sudo() {
  install_inside sudo
  inside root "useradd -m -s /bin/bash student"
  echo 'student ALL=NOPASSWD: ALL' >"$root/etc/sudoers.d/student"
}

# The second copy survives an installation of ca-certificates, which rewrites the first.
trust_host_certificates() {
  local bundle=/etc/ssl/certs/ca-certificates.crt
  install -D -m 644 $bundle "$root$bundle"
  install -D -m 644 $bundle "$root/usr/local/share/ca-certificates/host.crt"
}

add_micromamba() {
  install "$(command -v micromamba)" "$root/usr/local/bin"
  trust_host_certificates
}

add_student_with_micromamba() {
  inside root "useradd -m -s /bin/bash student"
  add_micromamba
}

# usage: clone_for USER [GIT OPTIONS]. The last commit becomes that user's ~/mpilab.
clone_for() {
  local home
  home=$(awk -F: -v user="$1" '$1 == user { print $6 }' "$root/etc/passwd")
  git "${@:2}" clone --quiet "file://$(realpath "$builds/../..")" "$root$home/mpilab"
  inside root "chown -R $1: $home/mpilab"
}
