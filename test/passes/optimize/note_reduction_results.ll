; A parameter is listed if only the team with a reduction's total loads and stores through it.
; RUN: %opt -passes=ferry-note-reduction-results %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @sums_ferry_results = {{.*}} [2 x i32] [i32 1, i32 6]
; CHECK-NOT: _ferry_results =

declare i1 @reduce(ptr) "ferry-reduction-size"="8"
declare i1 @decide(ptr)

define ptx_kernel void @sums(ptr %scratch, ptr %sum, ptr %read_early, ptr %atomic, ptr %stored,
                             ptr %written_late, ptr %array, ptr %unused) "kernel" {
  %mine = alloca i32
  %early = load i32, ptr %read_early
  %has_total = call i1 @reduce(ptr %mine)
  br i1 %has_total, label %add, label %done
add:
  %old = load i32, ptr %sum
  store i32 %old, ptr %sum
  store i32 %early, ptr %read_early
  %ignored = atomicrmw add ptr %atomic, i32 1 monotonic
  store ptr %stored, ptr %scratch
  %element = getelementptr i32, ptr %array, i64 1
  store i32 %old, ptr %element
  br label %done
done:
  store i32 1, ptr %written_late
  ret void
}

define ptx_kernel void @no_reduction(ptr %scratch, ptr %result) "kernel" {
  %is_chosen = call i1 @decide(ptr %scratch)
  br i1 %is_chosen, label %write, label %done
write:
  store i32 1, ptr %result
  br label %done
done:
  ret void
}
