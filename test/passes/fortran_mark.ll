; Flang's module gets its mark, once. A module of clang's gets none.
; RUN: %opt -passes=ferry-fortran-mark,ferry-fortran-mark %s | %check
; RUN: sed 's/flang version/clang version/' %s | %opt -passes=ferry-fortran-mark | %check --check-prefix=CLANG
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__ferry_fortran = weak_odr protected addrspace(1) constant i32 1
; CHECK-NOT: @__ferry_fortran.
; CLANG-NOT: ferry
; CLANG: attributes #0 = { "kernel" }
define void @kernel() "kernel" {
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"flang version 22.1.8"}
