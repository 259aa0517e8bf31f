# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The parts of a wrapper share their variables.
# Reads the command line of a compiler wrapper.

readonly max_response_depth=16

# What the command line asks for.
user_args=()    # The arguments that go on to clang.
wanted_archs="" # Comma-separated.
gpu_image=on cpu_image=""
has_input=no links=yes debug_info=no optimised=no lto="" sanitizers="" openmp=yes show_config=no
device_runtime=ferry names=yes clang_config=""

# The wrapper writes -fopenmp-targets itself; the user's list only says which images to keep.
read_targets() {
  local triple triples
  IFS=, read -ra triples <<<"$1"
  gpu_image=off
  for triple in "${triples[@]}"; do
    case $triple in
      nvptx64*) gpu_image=on ;;
      x86_64*) ;;
      *) die "Ferry cannot run code for '$triple'; its targets are $gpu_triple and $cpu_triple" ;;
    esac
  done
}

# A response file may be too long for a command line, so it is opened up only if it holds an option that
# must not reach clang. Clang reports one that is missing.
read_response_file() {
  local file=$1 depth=$2 words before=("${user_args[@]}") IFS=$'\n'
  if [[ ! -f $file ]]; then
    user_args+=("@$file")
    return
  fi
  ((depth < max_response_depth)) || die "response file '$file' includes itself, or is nested too deeply"
  mapfile -d '' words < <(xargs -r printf '%s\0' <"$file")
  if ! wait $!; then
    user_args+=("@$file")
    has_input=yes
    return
  fi
  user_args=()
  read_arguments $((depth + 1)) "${words[@]}"
  [[ ${user_args[*]} != "${words[*]}" ]] || user_args=("@$file")
  user_args=("${before[@]}" "${user_args[@]}")
}

note_argument() {
  case $1 in
    -c | -S | -E | -M | -MM | -fsyntax-only | --precompile | -r | -x*-header) links=no ;;
    -g0 | -ggdb0) debug_info=no names=no ;;
    -g | -g[1-3] | -ggdb* | -gdwarf* | -glldb | -gfull) debug_info=yes ;;
    -O | -O[01g]) optimised=no ;;
    -O*) optimised=yes ;;
    -fsanitize=*) sanitizers+=,${1#*=} ;;
    -fopenmp | -fopenmp=*) openmp=yes ;;
    -fno-openmp) openmp=no ;;
    - | [!-]* | -l* | -Wl,*) has_input=yes ;;
  esac
}

read_arguments() {
  local depth=$1 arg
  shift
  while (($#)); do
    arg=$1
    shift
    case $arg in
      --offload-arch=) die "--offload-arch= names no architecture" ;;
      --offload-arch=*) wanted_archs+=,${arg#*=} ;;
      --cpu-image) cpu_image=on ;;
      --no-cpu-image) cpu_image=off ;;
      --no-gpu-image) gpu_image=off ;;
      --llvm-device-runtime) device_runtime=llvm ;;
      -foffload-lto | -foffload-lto=full) lto=yes ;;
      -fno-offload-lto) lto=no ;;
      --print-offload-config) show_config=yes ;;
      --print-clang-config) clang_config=movable has_input=yes ;;
      --print-clang-config=whole) clang_config=whole has_input=yes ;;
      -fopenmp-targets=*) read_targets "${arg#*=}" ;;
      -Xopenmp-target | -Xopenmp-target=nvptx64*)
        (($#)) || die "$arg needs an argument"
        case $1 in
          -march=* | --offload-arch=*) wanted_archs+=,${1#*=} ;;
          *) user_args+=("-Xopenmp-target=$gpu_triple" "$1") ;;
        esac
        shift
        ;;
      # Distributions harden with this, and the GPU back end refuses it.
      -fcf-protection*) user_args+=(-Xarch_host "$arg") ;;
      -x)
        note_argument "-x${1:-}"
        user_args+=("$arg")
        ;;
      # The next word belongs to another tool or is a file name, whatever it looks like.
      -X* | -mllvm | -o | -MF | -MT | -MQ | -I | -L | -D | -U | -include | -isystem | -J | -module-dir | -mmlir)
        user_args+=("$arg")
        if (($#)); then user_args+=("$1") && shift; fi
        ;;
      @*) read_response_file "${arg#@}" "$depth" ;;
      *)
        note_argument "$arg"
        user_args+=("$arg")
        ;;
    esac
  done
}
