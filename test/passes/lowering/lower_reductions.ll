; Of clang's functions for a reduction only the combiner is kept. Code of another shape stops the build.
; RUN: %opt -passes=ferry-lower-reductions %s | %check
; RUN: sed 's/icmp eq/icmp ne/' %s | %fails %opt -passes=ferry-lower-reductions 2>&1 | %check --check-prefix=REFUSED
; RUN: sed '/^  call void @combine/d' %s | %fails %opt -passes=ferry-lower-reductions 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define void @region(
; CHECK: call i1 @region_reduce(ptr %sum)
; CHECK-NOT: @shuffle
; CHECK: call i1 @__ferry_reduce_region(ptr {{.*}}, ptr {{.*}}, i32 2, ptr @region_combine)
; CHECK-LABEL: define {{.*}} @region_combine(
; CHECK: call void @combine(
; REFUSED: the pass was ferry-lower-reductions
define void @region(ptr %total) {
  %sum = alloca double
  %list = alloca [1 x ptr]
  store ptr %sum, ptr %list
  %result = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 8, ptr %list, ptr @shuffle, ptr null)
  %adds = icmp eq i32 %result, 1
  br i1 %adds, label %add, label %done
add:
  %part = load double, ptr %sum
  atomicrmw fadd ptr %total, double %part monotonic
  br label %done
done:
  ret void
}

define internal void @shuffle(ptr %list) {
  %other = alloca double
  %others = alloca [1 x ptr]
  store ptr %other, ptr %others
  call void @combine(ptr %list, ptr %others)
  ret void
}

define internal void @combine(ptr %left, ptr %right) {
  ret void
}

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)
