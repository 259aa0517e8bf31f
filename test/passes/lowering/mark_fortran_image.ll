; Flang's module gets its mark, once. A module of clang's gets none.
; RUN: %opt -passes=ferry-mark-fortran-image,ferry-mark-fortran-image %s | %check
; RUN: sed 's/true/false/' %s | %opt -passes=ferry-mark-fortran-image | %check --check-prefix=CLANG
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__ferry_fortran = weak_odr protected addrspace(1) constant i32 1
; CHECK-NOT: @__ferry_fortran.
; CLANG-NOT: ferry
; CLANG: attributes #0 = { "kernel" }
define void @kernel() "kernel" {
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
