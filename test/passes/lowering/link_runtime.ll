; A module gets the part of the runtime that it calls. A call by another type stops the build.
; RUN: %opt -passes=ferry-link-runtime %s | %check
; RUN: sed 's/void @__ferry/i32 @__ferry/' %s | %fails %opt -passes=ferry-link-runtime 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

; CHECK: define internal {{.*}}double @omp_get_wtime()
; CHECK-NOT: define {{.*}}@omp_get_wtick
; REFUSED: a call of __ferry_block_barrier does not have that function's type
define void @kernel() "kernel" {
  call double @omp_get_wtime()
  call void @__ferry_block_barrier()
  ret void
}

declare void @__ferry_block_barrier()
declare double @omp_get_wtime()
