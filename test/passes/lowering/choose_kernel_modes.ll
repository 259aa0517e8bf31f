; Each kernel gets the mode that its code allows. Its facts start with that: 1 is SPMD, 2 generic and 3 solo.
; RUN: %opt -passes=ferry-remove-worker-paths,ferry-inline-region-callers,ferry-choose-kernel-modes %s | %check
target triple = "nvptx64-nvidia-cuda"

%Configuration = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
@environment = constant { %Configuration } { %Configuration { i8 1, i8 1, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; CHECK: @team_variable = internal addrspace(3) global [4 x i8] undef, align 64
; CHECK: @guarded_ferry_facts = {{.*}} [i32 1, i32 1, i32 128,
; CHECK: @recursive_ferry_facts = {{.*}} [i32 2, i32 1, i32 160,
; CHECK: @no_region_ferry_facts = {{.*}} [i32 3, i32 1, i32 128,

; The variable that the region only reads stays with each thread. The ticket is taken once, and all the threads get it.
; CHECK-LABEL: @guarded(
; CHECK: store i32 1, ptr %read
; CHECK-NEXT: call i1 @__ferry_is_first_thread()
; CHECK: store i32 2, ptr addrspacecast (ptr addrspace(3) @team_variable to ptr)
; CHECK-NEXT: %ticket = atomicrmw
; CHECK-NEXT: store i32 %ticket, ptr [[SLOT:addrspacecast .*to ptr\)]]
; CHECK: call void @__ferry_block_barrier()
; CHECK-NEXT: [[TICKET:%.*]] = load i32, ptr [[SLOT]]
; CHECK-NEXT: call void @__ferry_block_barrier()
; CHECK-NEXT: call void @region(ptr %read, ptr addrspacecast (ptr addrspace(3) @team_variable to ptr), i32 [[TICKET]])
; CHECK-NEXT: call void @__ferry_block_barrier()
; CHECK-NEXT: call i1 @__ferry_is_first_thread()
; CHECK: %result = load
; CHECK-NEXT: store i32 %result, ptr %out
define void @guarded(ptr %hidden, ptr %out) "kernel" {
  %read = alloca i32
  %written = alloca i32, align 64
  call i32 @__kmpc_target_init(ptr @environment, ptr %hidden)
  store i32 1, ptr %read
  store i32 2, ptr %written
  %ticket = atomicrmw add ptr %out, i32 1 monotonic
  call void @wrapper(ptr %read, ptr %written, i32 %ticket)
  %result = load i32, ptr %written
  store i32 %result, ptr %out
  ret void
}

; CHECK-LABEL: @recursive(
; CHECK: call i1 @__ferry_begin_generic_team()
; CHECK: call void @descend()
; CHECK-NEXT: call void @__ferry_end_generic_team()
define void @recursive(ptr %hidden) "kernel" {
  call i32 @__kmpc_target_init(ptr @environment, ptr %hidden)
  call void @descend()
  ret void
}

define void @no_region(ptr %hidden) "kernel" {
  call i32 @__kmpc_target_init(ptr @environment, ptr %hidden)
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 92)
  ret void
}

; CHECK-LABEL: define internal void @descend(
; CHECK: call ptr @__ferry_push_team_variable(ptr {{.*}}, i64 4, i64 4)
; CHECK: call i1 @__ferry_has_workers()
; CHECK: call void @__ferry_run_on_workers(ptr @region_work,
; CHECK: call void @region(
define internal void @descend() {
  %own = alloca i32, align 4
  call void @region(ptr %own, ptr %own, i32 0)
  call void @descend()
  ret void
}

define internal void @wrapper(ptr %read, ptr %written, i32 %number) noinline {
  call void @region(ptr %read, ptr %written, i32 %number)
  ret void
}

define internal void @region(ptr nocapture readonly %read, ptr nocapture %written, i32 %number) "ferry-region" {
  ret void
}

define internal void @__kmpc_distribute_static_init_4(ptr %place, i32 %thread, i32 %schedule) "ferry-runtime" {
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
