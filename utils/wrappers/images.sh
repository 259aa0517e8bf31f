# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The parts of a wrapper share their variables.
# Chooses the images that a compiler wrapper builds, and the GPU architectures.

# A cubin runs only within its major version, so these two cover Ampere, Ada and Hopper.
readonly default_archs=sm_80,sm_90

choose_images() {
  if [[ -z $cpu_image ]]; then
    local value=${FERRY_CPU_IMAGE:-on}
    value=${value//[[:space:]]/}
    case ${value,,} in
      on | 1 | yes | true) cpu_image=on ;;
      off | 0 | no | false) cpu_image=off ;;
      *) die "FERRY_CPU_IMAGE is '$FERRY_CPU_IMAGE'; use on, off, 1, 0, yes or no" ;;
    esac
  fi
  local reason="--no-gpu-image or -fopenmp-targets leaves out the GPU image"
  if [[ $gpu_image == on && -z $cuda_root ]]; then
    reason="Ferry was built without a CUDA toolkit"
    [[ -z $wanted_archs ]] || warn "ignoring the GPU architecture ${wanted_archs#,}: $reason"
    gpu_image=off
  fi
  [[ $gpu_image == on || $cpu_image == on ]] || die "no image is left: the CPU image is switched off, and $reason"
}

# Prints the architectures of this machine's GPUs. nvidia-smi answers without starting CUDA, which can take
# a second; clang's own probe serves containers that have the driver and not its tools.
present_archs() {
  if command -v nvidia-smi >/dev/null; then
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
      sed -nE 's/^ *([0-9]+)\.([0-9]) *$/sm_\1\2/p' || true
  elif [[ -e /dev/nvidiactl || -e /dev/dxg ]]; then
    "$("$compiler" -print-prog-name=nvptx-arch)" 2>/dev/null || true
  fi
}

is_known() { [[ ,$known_archs, == *,"$1",* ]]; }

add_arch() { [[ ,$archs, == *,"$1",* ]] || archs+=${archs:+,}$1; }

# Adds a comma-separated list that the user wrote.
add_wanted_archs() {
  local arch list present
  IFS=', ' read -ra list <<<"${1,,}"
  for arch in "${list[@]}"; do
    if [[ $arch == native ]]; then
      present=$(present_archs)
      [[ -n $present ]] || die "$arch_source asks for 'native', but no NVIDIA GPU was found"
      add_wanted_archs "${present//$'\n'/,}"
    elif is_known "$arch"; then
      add_arch "$arch"
    elif [[ -n $arch ]]; then
      die "cannot build for '$arch' (from $arch_source); this compiler and toolkit have ${known_archs//,/, }"
    fi
  done
}

# Sets archs and arch_source.
choose_archs() {
  archs=""
  if [[ -n $wanted_archs || -n ${FERRY_ARCH:-} ]]; then
    if [[ -n $wanted_archs ]]; then arch_source=--offload-arch; else arch_source=FERRY_ARCH; fi
    add_wanted_archs "${wanted_archs:-$FERRY_ARCH}"
    [[ -n $archs ]] || die "$arch_source names no architecture"
    return
  fi
  local arch
  arch_source="the GPU present"
  for arch in $(present_archs); do
    if is_known "$arch"; then
      add_arch "$arch"
    else
      warn "cannot build for this machine's $arch GPU; this compiler and toolkit have ${known_archs//,/, }"
    fi
  done
  if [[ -z $archs ]]; then
    arch_source="the default"
    add_wanted_archs "$default_archs"
  fi
}
