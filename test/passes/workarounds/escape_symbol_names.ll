; A name that is not ASCII gets one that PTX allows.
; RUN: %opt -passes=ferry-escape-symbol-names %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @{{"?[A-Za-z0-9_$]+_max"?}} = global i32 1
@"\CF\81_max" = global i32 1
; CHECK: @plain = global i32 2
@plain = global i32 2
