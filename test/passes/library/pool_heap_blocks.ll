; Calls of CUDA's heap go to the pool.
; RUN: %opt -passes=ferry-pool-heap-blocks %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: %block = call ptr @__ferry_take_block(i64 8)
; CHECK: call void @__ferry_return_block(ptr %block)
define void @kernel() {
  %block = call ptr @malloc(i64 8)
  call void @free(ptr %block)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
