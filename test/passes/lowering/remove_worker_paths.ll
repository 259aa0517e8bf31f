; All threads go on to a kernel's sequential code.
; RUN: %opt -passes=ferry-remove-worker-paths %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: call void @__ferry_{{.*}}(ptr @environment, ptr %hidden)
; CHECK-NOT: {{worker|call .*__kmpc_target}}
; CHECK: store i32 1, ptr %out
; CHECK-NEXT: ret void
; CHECK-NEXT: }
@environment = external global i8

define void @kernel(ptr %hidden, ptr %out) "kernel" {
  %role = call i32 @__kmpc_target_init(ptr @environment, ptr %hidden)
  %is_main = icmp eq i32 %role, -1
  br i1 %is_main, label %main, label %worker
main:
  store i32 1, ptr %out
  call void @__kmpc_target_deinit()
  ret void
worker:
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_target_deinit()
