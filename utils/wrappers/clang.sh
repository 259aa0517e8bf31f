# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The parts of a wrapper share their variables.
# Runs clang with all that an offload program needs to build for Ferry. See docs/compilers.md.

add_llvm_device_runtime() {
  local folder
  folder=$(readlink -f -- "$compiler")
  leading+=("--libomptarget-nvptx-bc-path=${folder%/*/*}/lib")
  [[ $lto == yes ]] || return 0
  leading+=(-foffload-lto)
  # All of that runtime reaches the back end unless it is optimised, and the back end aborts on it.
  if [[ $links == yes ]]; then optimise_device_link; fi
}

add_ferry_device_runtime() {
  if [[ $lto == no ]]; then
    leading+=("--libomptarget-nvptx-bc-path=$runtime_dir/device.bc")
  else
    leading+=(-foffload-lto)
  fi
  # Folding would replace the block size with the kernel's limit, which the runtime then takes for a chunk
  # that the program asked for.
  leading+=(-Xclang -mllvm -Xclang -openmp-opt-disable-folding)
  [[ $links == yes ]] || return 0
  if ((major < 20)); then
    leading+=("-L$runtime_dir" "${device_link_options[@]/#/-Wl,--offload-opt=}")
  else
    add_device_link_flags
  fi
  optimise_device_link
}

add_gpu_image() {
  targets+=${targets:+,}$gpu_triple
  leading+=("--cuda-path=$cuda_root" -Wno-unknown-cuda-version)
  [[ $clang_config == movable ]] || leading+=("-Xopenmp-target=$gpu_triple" "--offload-arch=$archs")
  # ptxas rejects the names in clang's full debug data. Line numbers are what its tools report anyway.
  if [[ $debug_info == yes ]]; then trailing+=("-Xopenmp-target=$gpu_triple" -gline-directives-only); fi
  "add_${device_runtime}_device_runtime"
}

# The CPU image is a shared object that is linked with all of the program's libraries. It can take neither a
# static sanitizer runtime nor the start-up archive that clang adds to the shared AddressSanitizer.
add_shared_sanitizer() {
  local asan
  asan=$("$compiler" -print-file-name=libclang_rt.asan-x86_64.so)
  [[ -f $asan ]] || die "$compiler has no sanitizer runtimes; Debian has them in libclang-rt-$major-dev"
  trailing+=(-shared-libsan -Xlinker -rpath -Xlinker "${asan%/*}")
  if [[ $sanitizers, == *,address,* ]]; then leading+=(-fno-sanitize-link-runtime -Xlinker "$asan"); fi
}

add_cpu_image() {
  targets+=${targets:+,}$cpu_triple
  # Unnamed, the image takes the name of -march, and objects with different names do not link together.
  leading+=("-Xopenmp-target=$cpu_triple" --offload-arch=x86-64)
  [[ $links == yes ]] || return 0
  # On a GPU, maths and wide atomics need no library; the same source must link for the CPU.
  trailing+=("-Wl,--push-state,--as-needed" -lm -latomic "-Wl,--pop-state")
  if [[ -n $sanitizers ]]; then add_shared_sanitizer; fi
}

# The flags as a configuration file for plain clang, which must serve every step of a build. A movable one is for
# lib/ferry, and leaves the architectures to its user.
print_clang_config() {
  local word
  for word; do
    if [[ $clang_config == movable ]]; then word=${word//"${lib_dir%/*}/"/<CFGDIR>/../../}; fi
    word=${word//\\/\\\\}
    echo "\"${word//\"/\\\"}\""
  done
}

run_clang() {
  local mode=--driver-mode=$1
  shift
  use_compiler "${FERRY_CLANG:-$default_clang}"
  read_arguments 0 "$@"
  [[ $openmp == yes ]] || exec "$compiler" "$mode" "${user_args[@]}"
  prepare clang

  local targets=""
  if [[ $gpu_image == on ]]; then add_gpu_image; fi
  if [[ $cpu_image == on ]]; then add_cpu_image; fi
  # Asking for remarks, even none, makes clang pass names and lines to the runtime, and emit no debug sections.
  if [[ $names == yes ]]; then leading+=(-Xarch_host '-Rpass=^$'); fi
  if [[ $links == yes ]]; then add_libraries; fi
  trailing+=(-idirafter "$lib_dir/ferry/libomp" -idirafter "${lib_dir%/*}/include")

  if [[ -n $clang_config ]]; then
    print_clang_config -fopenmp "-fopenmp-targets=$targets" "${leading[@]}" "${trailing[@]}"
    exit
  fi

  # Each step of a build uses only some of the added flags, which must not trouble -Werror.
  exec "$compiler" "$mode" \
    --start-no-unused-arguments -fopenmp "-fopenmp-targets=$targets" "${leading[@]}" --end-no-unused-arguments \
    "${user_args[@]}" \
    --start-no-unused-arguments "${trailing[@]}" --end-no-unused-arguments
}
