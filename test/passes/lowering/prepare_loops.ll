; The runtime is told a distribute loop's shape, and no step of 32 bits can wrap.
; RUN: %opt -passes=ferry-prepare-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @combined
; CHECK: @__kmpc_distribute_static_init_4u(ptr null, i32 0, i32 859,
; CHECK: [[LIMIT:%.*]] = sub i32 -1, %step
; CHECK: [[SAFE:%.*]] = call i32 @llvm.umin.i32(i32 %first, i32 [[LIMIT]])
; CHECK: %next = add i32 [[SAFE]], %step
define void @combined(ptr %last, ptr %upper) {
  %lower = alloca i32
  %stride = alloca i32
  %arguments = alloca [1 x ptr]
  %threads = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4u(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %threads)
  %first = load i32, ptr %lower
  %wide = zext i32 %first to i64
  %passed = inttoptr i64 %wide to ptr
  store ptr %passed, ptr %arguments
  call void @__kmpc_parallel_51(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %arguments, i64 1)
  %step = load i32, ptr %stride
  %next = add i32 %first, %step
  ret void
}

; CHECK-LABEL: @one_block
; CHECK: @__kmpc_distribute_static_init_8(ptr null, i32 0, i32 1116,
; CHECK: [[STEP:%.*]] = load i64, ptr %stride
; CHECK-NEXT: %next = add i64 %now, [[STEP]]
define void @one_block(ptr %last, ptr %upper) {
  %lower = alloca i64
  %stride = alloca i64
  %counter = alloca i64
  call void @__kmpc_distribute_static_init_8(ptr null, i32 0, i32 92, ptr %last, ptr %lower, ptr %upper, ptr %stride, i64 1, i64 1)
  %first = load i64, ptr %lower
  store i64 %first, ptr %counter
  %now = load i64, ptr %counter
  %next = add i64 %now, 1
  store i64 %next, ptr %counter
  ret void
}

; CHECK: attributes #0 = { "ferry-chunk" }
define void @body(ptr %thread, ptr %bound, i64 %first) {
  ret void
}

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4u(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_distribute_static_init_8(ptr, i32, i32, ptr, ptr, ptr, ptr, i64, i64)
declare void @__kmpc_parallel_51(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64)
