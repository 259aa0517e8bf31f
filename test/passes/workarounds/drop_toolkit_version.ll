; The toolkit's version goes, and the other flags stay.
; RUN: %opt -passes=ferry-drop-toolkit-version %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: !llvm.module.flags = !{!0}
; CHECK: !0 = !{i32 7, !"openmp", i32 51}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 2, !"SDK Version", [2 x i32] [i32 12, i32 5]}
!1 = !{i32 7, !"openmp", i32 51}
