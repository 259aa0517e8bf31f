; An array of run-time size is on the heap until its function returns.
; RUN: %opt -passes=ferry-move-dynamic-variables-to-heap %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: %fixed = alloca [4 x i32]
; CHECK: [[MARK:%.*]] = call ptr @__ferry_heap_mark()
; CHECK: [[ARRAY:%.*]] = call ptr @__ferry_push_variable(i64 {{.*}}, i64 32)
; CHECK: store ptr %fixed, ptr [[ARRAY]]
; CHECK-NEXT: call void @__ferry_pop_variables(ptr [[MARK]])
define void @sweep(i64 %count) {
  %fixed = alloca [4 x i32]
  %array = alloca ptr, i64 %count, align 32
  store ptr %fixed, ptr %array
  ret void
}
