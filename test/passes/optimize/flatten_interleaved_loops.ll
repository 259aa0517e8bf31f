; Chunks of one become a single loop that steps by the team's size, and tests before it steps.
; RUN: %opt -passes=ferry-flatten-interleaved-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: [[LAST:%.*]] = load i32, ptr %upper
; CHECK-NEXT: @__kmpc_for_static_init_4(
; CHECK: %new = add
; CHECK: [[NOW:%.*]] = load i32, ptr %counter
; CHECK-NEXT: [[STEP:%.*]] = load i32, ptr %stride
; CHECK-NEXT: [[REST:%.*]] = sub nuw i32 [[LAST]], [[NOW]]
; CHECK-NEXT: [[ENDS:%.*]] = icmp ult i32 [[REST]], [[STEP]]
; CHECK: br i1 [[ENDS]], label %next_chunk, label %body
; CHECK: next_chunk:
; CHECK-NEXT: br label %end
define void @region(ptr %last, ptr %upper, i1 %has_chunk, i1 %has_iteration) {
  %lower = alloca i32
  %stride = alloca i32
  %counter = alloca i32
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  br label %chunk
chunk:
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  br i1 %has_chunk, label %iteration, label %end
iteration:
  br i1 %has_iteration, label %body, label %next_chunk
body:
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  br label %iteration
next_chunk:
  br label %chunk
end:
  ret void
}

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
