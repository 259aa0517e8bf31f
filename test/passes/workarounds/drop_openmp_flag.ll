; The flag that LLVM's OpenMP optimiser looks for goes, and the one that says whose code it is stays.
; RUN: %opt -passes=ferry-drop-openmp-flag %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK: !llvm.module.flags = !{!0}
; CHECK: !0 = !{i32 7, !"openmp-device", i32 51}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"openmp", i32 51}
!1 = !{i32 7, !"openmp-device", i32 51}
