; FERRY_DISABLE_PASSES switches off passes of optimize/, and no others.
; DEFINE: %{link} = FERRY_PRINT_IR=on %opt -passes='lto<O0>' -disable-output %s
; RUN: env FERRY_DISABLE_PASSES=' Widen-Accesses, ferry-use-native-atomics' %{link} 2>&1 \
; RUN:   | %check --check-prefix=SOME --implicit-check-not=widen-accesses --implicit-check-not=native-atomics
; RUN: env FERRY_DISABLE_PASSES=optimize %{link} 2>&1 | %check --check-prefix=ALL --implicit-check-not=specialize
; RUN: %fails env FERRY_DISABLE_PASSES=link-runtime %{link} 2>&1 | %check --check-prefix=REQUIRED
target triple = "nvptx64-nvidia-cuda"

; SOME: IR after ferry-specialize-kernels
; ALL: IR after ferry-stamp-image
; REQUIRED: ferry: error: FERRY_DISABLE_PASSES has 'link-runtime', which is not a pass that can be switched off
; REQUIRED-NEXT: help: those are optimize, ferry-
