; A parallel region becomes a direct call.
; RUN: %opt -passes='ferry-lower-parallel-regions,function(sroa)' %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @caller
; CHECK: [[VARIABLE:%.*]] = alloca [4 x i8], align 16
; CHECK: call void @body(ptr null, ptr null, ptr [[VARIABLE]], i32 1, i32 %threads, i32 0)
; CHECK-NEXT: ret void
define void @caller(i32 %threads) {
  %arguments = alloca [1 x ptr]
  %variable = alloca [4 x i8], align 16
  store ptr %variable, ptr %arguments
  call void @__kmpc_parallel_51(ptr null, i32 0, i32 1, i32 %threads, i32 -1, ptr @body, ptr null, ptr %arguments, i64 1)
  ret void
}

; CHECK-LABEL: define internal void @body(
; CHECK: [[IN_TEAM:%.*]] = call i1 @__ferry_begin_region(ptr [[OUTER:%[0-9]+]],
; CHECK: br i1 [[IN_TEAM]]
; CHECK: store i32 7
; CHECK: call void @__ferry_end_region(ptr [[OUTER]])
define internal void @body(ptr %thread, ptr %bound, ptr %variable) {
  store i32 7, ptr %variable
  ret void
}

declare void @__kmpc_parallel_51(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64)
