# shellcheck shell=bash
# What utils/quickstart and utils/check share: their options, installing what is missing, and the build.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
readonly root deps=$root/.deps
build_dir=$root/build
cmake_options=()

readonly build_packages=(cmake ninja-build g++ clang-19 clang-tools-19 libomp-19-dev libfmt-dev libabsl-dev
  libcli11-dev libmimalloc-dev libflatbuffers-dev flatbuffers-compiler
  nlohmann-json3-dev llvm-19-dev libclang-19-dev libzstd-dev zlib1g-dev)
readonly test_packages=(libgtest-dev libgmock-dev librapidcheck-dev llvm-19 llvm-19-tools python3 make git
  clang-22 clang-tools-22 llvm-22-dev libclang-22-dev flang-22 libflang-22-dev libmlir-22-dev libopenmpi-dev openmpi-bin libclang-rt-19-dev pkgconf clang-format-19 clang-tidy-19 clang-tidy-22 shellcheck
  openssh-server openssh-client libeigen3-dev gfortran ccache meson lld autoconf automake libtool)

say() { printf '\n== %s\n' "$*"; }

die() {
  echo "${0##*/}: error: $*" >&2
  exit 1
}

# read_options DESCRIPTION ARGUMENT...
read_options() {
  local usage="usage: $0 [--build-dir DIR] [-DCMAKE_VARIABLE=VALUE]..." description=$1
  shift
  while (($#)); do
    case $1 in
      -h | --help) printf '%s\n%s\n' "$usage" "$description" && exit ;;
      --build-dir=?*) build_dir=${1#*=} ;;
      --build-dir)
        (($# > 1)) || die "--build-dir needs a folder"
        build_dir=$2 && shift
        ;;
      -[DU]?*) cmake_options+=("$1") ;;
      *) die "unknown argument '$1'"$'\n'"$usage" ;;
    esac
    shift
  done
  build_dir=$(realpath -m -- "$build_dir")
}

is_installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not a Debian system, so these or their equivalents must be installed already: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    # The two conflict, and either will do.
    if [[ $package == libomp-19-dev ]] && is_installed libomp-22-dev; then continue; fi
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get -qq update || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" ||
    die "apt could not install ${missing[*]}"
}

# A clang 22 that is there already needs its headers and its LLVM's, for the plugins.
install_build_packages() {
  local more=()
  if command -v clang-22 >/dev/null; then more=(llvm-22-dev libclang-22-dev); fi
  install_packages "${build_packages[@]}" "${more[@]}"
}

install_test_packages() { install_packages "${build_packages[@]}" "${test_packages[@]}"; }

# install_from_conda_forge FOLDER PACKAGE...: fails, leaving nothing behind, if it cannot.
install_from_conda_forge() {
  local prefix=$deps/$1
  shift
  if ! command -v micromamba >/dev/null; then
    say "There is no micromamba to get $* from conda-forge"
    return 1
  fi
  say "Getting $* from conda-forge, into $prefix"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" && return
  rm -rf "$prefix"
  return 1
}

install_cuda_parts() {
  install_from_conda_forge cuda cuda-version=13.0 cuda-nvcc-tools cuda-cudart-dev_linux-64 \
    cuda-crt-dev_linux-64 cuda-nvtx-dev || return
  # Clang expects the headers where NVIDIA's installer links them.
  ln -s targets/x86_64-linux/include "$deps/cuda/include"
}

# utils/lint reports the ones that are still missing.
install_python_linters() {
  PATH=$PATH:$deps/lint/bin type ruff mypy &>/dev/null || install_from_conda_forge lint ruff mypy || true
}

is_cached() { grep -qx "$1" "$build_dir/CMakeCache.txt"; }

# CMake does the search for a toolkit, so that a plain build finds the same one.
configure() {
  local generator=()
  [[ -e $build_dir/CMakeCache.txt ]] || generator=(-G Ninja)
  say "Configuring $build_dir"
  cmake -S "$root" -B "$build_dir" "${generator[@]}" "$@" "${cmake_options[@]}"
  if is_cached FERRY_CUDA:BOOL=ON && is_cached 'FERRY_CUDA_ROOT:PATH=.*-NOTFOUND'; then
    if install_cuda_parts; then
      cmake -S "$root" -B "$build_dir"
    else
      say "No CUDA toolkit: building for the CPU device alone. To use a GPU, install one and run this again"
    fi
  fi
}

build() {
  say "Building"
  cmake --build "$build_dir" --parallel "$(nproc)"
}
