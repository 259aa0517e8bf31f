# shellcheck shell=bash
# What the scripts of this folder share: their options, installing what is missing, and the build.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
readonly root deps=$root/.deps
build_dir=$root/build
cmake_options=()

# What Debian has of these is installed. Each group is of use only as a whole.
readonly library_packages=(cmake ninja-build g++ libfmt-dev libabsl-dev libcli11-dev libmimalloc-dev libflatbuffers-dev
  flatbuffers-compiler nlohmann-json3-dev libzstd-dev zlib1g-dev libomp-19-dev)
readonly clang_19_packages=(clang-19 clang-tools-19 llvm-19-dev libclang-19-dev)
readonly clang_22_packages=(clang-22 clang-tools-22 llvm-22-dev libclang-22-dev)
readonly fortran_packages=(flang-22 libflang-22-dev libmlir-22-dev)
readonly test_packages=(libgtest-dev libgmock-dev librapidcheck-dev llvm-19 llvm-19-tools python3 make git
  libopenmpi-dev openmpi-bin libclang-rt-19-dev pkgconf clang-format-19 clang-tidy-19 shellcheck openssh-server
  openssh-client libeigen3-dev gfortran ccache meson lld autoconf automake libtool dpkg-dev file)
readonly clang_22_test_packages=(clang-tidy-22 libclang-rt-22-dev)

conda_platform=linux-$(uname -m)
readonly conda_platform=${conda_platform/x86_64/64}
readonly conda_packages=(cmake ninja "gxx_$conda_platform=14" "sysroot_$conda_platform>=2.28" clangdev=22 clangxx=22 llvmdev=22
  lld=22 llvm-openmp=22 cli11 flatbuffers fmt libabseil libxml2-devel mimalloc nlohmann_json zlib zstd)
readonly conda_fortran_packages=(flang=22 "flang-rt_$conda_platform=22" mlir=22)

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

list_missing() {
  local package
  for package; do
    # The two conflict, and either will do.
    if [[ $package == libomp-19-dev ]] && is_installed libomp-22-dev; then continue; fi
    is_installed "$package" || echo "$package"
  done
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Asks for a password at most once, and then brings apt's lists up to date.
apt_state=unknown
can_use_apt() {
  if [[ $apt_state == unknown ]]; then
    apt_state=unusable
    if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
      apt_state=usable
      # One unreachable source fails the update, though the others may have all that is needed.
      as_root apt-get -qq update || true
    fi
  fi
  [[ $apt_state == usable ]]
}

# Installs all of the packages or, if apt cannot be used or lacks one, none.
install_packages() {
  local missing
  mapfile -t missing < <(list_missing "$@")
  ((${#missing[@]})) || return 0
  can_use_apt && apt-get -qq --simulate install "${missing[@]}" &>/dev/null || return
  say "Installing ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "apt could not install ${missing[*]}"
}

# CMake reports what is left out.
install_build_packages() {
  install_packages "${library_packages[@]}" "${clang_19_packages[@]}" || return
  if install_packages "${clang_22_packages[@]}"; then install_packages "${fortran_packages[@]}" || true; fi
}

install_test_packages() {
  if ! install_build_packages || ! install_packages "${test_packages[@]}"; then
    die "the tests need Debian 12 or 13, and root to install:" \
      "$(list_missing "${library_packages[@]}" "${clang_19_packages[@]}" "${test_packages[@]}" | xargs)"
  fi
  if is_installed clang-22; then install_packages "${clang_22_test_packages[@]}"; fi
  # Debian 12 has it in binutils.
  command -v ld.gold >/dev/null || install_packages binutils-gold
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# install_from_conda_forge FOLDER PACKAGE...: fails, leaving nothing behind, if it cannot.
install_from_conda_forge() {
  local prefix=$deps/$1 conda
  shift
  if ! conda=$(find_conda); then
    say "There is no micromamba, mamba or conda to get $* from conda-forge"
    return 1
  fi
  say "Getting $* from conda-forge, into $prefix"
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" && return
  rm -rf "$prefix"
  return 1
}

install_conda_compilers() {
  local conda fortran=("${conda_fortran_packages[@]}")
  conda=$(find_conda) || die "without root, what is missing comes from conda-forge; put micromamba, mamba or conda on PATH"
  if ! "$conda" create --dry-run --yes --prefix "$deps/llvm" --override-channels --channel conda-forge \
    "${conda_packages[@]}" "${fortran[@]}" &>/dev/null; then
    say "conda-forge cannot supply ${fortran[*]} here, so Ferry is built for C and C++"
    fortran=()
  fi
  install_from_conda_forge llvm "${conda_packages[@]}" "${fortran[@]}" || die "conda-forge could not supply the compilers"
}

# install_cuda_parts MAJOR
install_cuda_parts() {
  local version=13.0
  if (($1 == 12)); then version=12.4; fi
  install_from_conda_forge cuda "cuda-version=$version" cuda-nvcc-tools "cuda-cudart-dev_$conda_platform" \
    "cuda-crt-dev_$conda_platform" cuda-nvtx-dev || return
  # Clang takes only a toolkit that has this folder.
  ln -sr "$deps"/cuda/targets/*/include "$deps/cuda/include"
}

# utils/lint reports the ones that are still missing.
install_python_linters() {
  PATH=$PATH:$deps/lint/bin type ruff mypy &>/dev/null || install_from_conda_forge lint ruff mypy || true
}

# The test that needs it is skipped without it.
install_old_assembler() {
  [[ -d $deps/cuda-12.0 ]] || install_from_conda_forge cuda-12.0 --no-deps cuda-nvcc-tools=12.0 || true
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt"; }

# The log keeps what CMake has said, for the summary.
run_cmake() {
  local generator=()
  if [[ ! -e $build_dir/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  mkdir -p "$build_dir"
  cmake -S "$root" -B "$build_dir" "${generator[@]}" "$@" "${cmake_options[@]}" &>"$build_dir/configure.log"
}

# CMake does the search for a toolkit, so that a plain build finds the same one.
configure() {
  say "Configuring $build_dir"
  run_cmake "$@" || return
  local wanted
  wanted=$(cached FERRY_WANTED_CUDA)
  if [[ -n $wanted ]] && install_cuda_parts "$wanted"; then run_cmake || return; fi
  sed -n 's/^-- Ferry:\? //p' "$build_dir/configure.log"
}

fail_to_configure() {
  sed -n '/^-- /!p' "$build_dir/configure.log" >&2
  die "could not configure $build_dir"
}

# Whether other tools or libraries could mend the failure of `configure`.
lacks_dependency() {
  grep -qE 'Ferry needs|command not found|or higher is required|CMAKE_(C|CXX)_COMPILER|CMAKE_MAKE_PROGRAM' "$build_dir/configure.log"
}

configure_with_conda() {
  local prefix=$deps/llvm
  [[ -x $prefix/bin/clang-22 ]] || install_conda_compilers
  # CMake cannot change the compiler of a folder.
  if [[ -e $build_dir/CMakeCache.txt && $(cached CMAKE_PREFIX_PATH) != "$prefix" ]]; then
    rm -r "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles"
  fi
  PATH=$prefix/bin:$PATH
  local compiler
  compiler=$prefix/bin/$(uname -m)-conda-linux-gnu
  configure "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_C_COMPILER=$compiler-gcc" "-DCMAKE_CXX_COMPILER=$compiler-g++" \
    -DFERRY_SUPPORTED_MAJORS=22 "$@"
}

build() {
  say "Building"
  cmake --build "$build_dir" --parallel "$(nproc)"
}
