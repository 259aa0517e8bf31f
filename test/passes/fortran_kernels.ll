; Flang's module and its kernels get their marks, once. A module of clang's gets none.
; RUN: %opt -passes=ferry-fortran-kernels,ferry-fortran-kernels %s | %check
; RUN: sed 's/flang version/clang version/' %s | %opt -passes=ferry-fortran-kernels | %check --check-prefix=CLANG
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__ferry_fortran = weak_odr protected addrspace(1) constant i32 1
; CHECK-NOT: @__ferry_fortran.
; CHECK: attributes #0 = { "ferry-fortran" "kernel" }
; CLANG-NOT: ferry
; CLANG: attributes #0 = { "kernel" }
define void @kernel() "kernel" {
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"flang version 22.1.8"}
