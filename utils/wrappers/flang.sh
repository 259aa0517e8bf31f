# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The parts of a wrapper share their variables.
# Runs flang for Ferry. Its driver has no flags for the GPU's compilation alone, and neither LTO nor maths for
# that GPU. So the wrapper asks the driver for its jobs, and runs them with the GPU's replaced.

readonly version_notice="in flang is still incomplete"
readonly missing_intrinsics='a?(sin|cos|tan)|(sin|cos|tan)h|atan2|(exp|log)(2|10)?|powi?|ldexp|lround'

# Sets output to the word after -o.
find_output() {
  while [[ $1 != -o ]]; do shift; done
  output=$2
}

# Each job would repeat a notice about the OpenMP version that the wrapper itself has chosen.
run_compiler() {
  local status=0
  "$@" 2>"$scratch/messages" || status=$?
  grep -v "$version_notice" "$scratch/messages" >&2 || true
  return "$status"
}

# Leaves bitcode, with its maths linked in, where the job would have left PTX.
compile_for_gpu() {
  local word words=() output
  find_output "$@"
  for word; do
    case $word in
      -S) words+=(-emit-llvm) ;;
      # Unoptimised code calls flang's run-time library for array assignments, and the GPU has none.
      -O[01] | -debug-info-kind=*) ;;
      *) words+=("$word") ;;
    esac
  done
  if [[ $debug_info == yes ]]; then words+=(-debug-info-kind=line-tables-only); fi
  # OpenMP is optimised at link time, so mode 3 is still flang's own here: see Mode::solo in contract.h.
  run_compiler "${words[@]:0:2}" -O2 -mllvm -openmp-opt-disable "${words[@]:2}"
  sed -E "s/@llvm\.($missing_intrinsics)\.([a-z0-9]+)\./@llvm.\1.\6_/g; s/@llvm\.($missing_intrinsics)\./@__ferry_\1_/g
    s/(ConfigurationEnvironmentTy \{ i8 ., i8 ., i8 3(, i32 -?[0-9]+){5}), i32 [0-9]+ /\1, i32 -1 /
    s/@__kmpc_omp_task_alloc\(/@__ferry_fortran_task_alloc(/
    s/emissionKind: LineTablesOnly/emissionKind: DebugDirectivesOnly/" "$output" >"$output.ll"
  "${clang_of_major[$major]}" -cc1 -triple "$gpu_triple" -emit-llvm-bc -flto=full -fcuda-is-device -O1 \
    -disable-llvm-passes -mlink-builtin-bitcode "$runtime_dir/fortran.bc" \
    -mlink-builtin-bitcode "$cuda_root/nvvm/libdevice/libdevice.10.bc" -x ir "$output.ll" -o "$output"
  bitcode=$output
}

run_job() {
  if [[ $2 == -fc1 && " $* " == *" -fopenmp-is-target-device "* && " $* " == *" -S "* ]]; then
    compile_for_gpu "$@"
  elif [[ $1 == */ptxas ]]; then
    while [[ $1 != --output-file ]]; do shift; done
    cp -- "$bitcode" "$2"
  else
    run_compiler "$@"
  fi
}

run_flang() {
  [[ -n $default_flang ]] || die "Ferry was configured without flang; install flang-22 and configure it again"
  use_compiler "$default_flang"
  read_arguments 0 "$@"
  [[ $openmp == yes && ($has_input == yes || $show_config == yes) ]] || exec "$compiler" "${user_args[@]}"
  [[ $cpu_image != on ]] || die "flang cannot build an image for the CPU device"
  [[ $device_runtime == ferry && $lto != no ]] || die "flang works only with Ferry's device runtime, and with LTO"
  cpu_image=off
  prepare flang

  if [[ $links == yes ]]; then
    add_device_link_flags
    add_libraries
    optimise_device_link
  fi
  # Flang takes OpenMP 3.1 by default, which has no target construct.
  local command=("$compiler" -fopenmp -fopenmp-version=52 "--offload-arch=$archs")
  command+=("${leading[@]}" "${user_args[@]}" "${trailing[@]}" "-I${lib_dir%/*}/include")
  export PATH=$cuda_root/bin:$PATH
  [[ " ${user_args[*]} " != *" -### "* ]] || exec "${command[@]}"

  scratch=$(mktemp -d)
  trap 'rm -rf -- "$scratch"' EXIT
  local line lines
  TMPDIR=$scratch "${command[@]}" -### 2>"$scratch/jobs" || exec "${command[@]}"
  mapfile -t lines <"$scratch/jobs"
  for line in "${lines[@]}"; do
    if [[ $line == ' "'* ]]; then
      if [[ " ${user_args[*]} " == *" -v "* ]]; then echo "$line" >&2; fi
      # The driver quotes each word as the shell would, except for backquotes.
      eval "run_job ${line//\`/\\\`}"
    elif [[ $line == *": warning: "* && $line != *"$version_notice"* || " ${user_args[*]} " == *" -v "* ]]; then
      echo "$line" >&2
    fi
  done
}
