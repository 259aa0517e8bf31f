; The link takes OpenMP code only with this release's stamp. Other GPU code needs none.
; RUN: %opt -passes=ferry-check-compiled-stamps %s | %check
; RUN: sed 's/"3"/"2"/' %s | %fails %opt -passes=ferry-check-compiled-stamps 2>&1 | %check --check-prefix=REFUSED
; RUN: sed 's/"ferry-compiled"="3"//' %s | %fails %opt -passes=ferry-check-compiled-stamps 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @solve(
; REFUSED: plain clang or another release of Ferry has compiled the file that has 'solve'
; REFUSED: help: rebuild it with this release
define void @solve() "ferry-compiled"="3" {
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

define double @from_cuda(double %x) {
  ret double %x
}

declare void @__kmpc_barrier(ptr, i32)
