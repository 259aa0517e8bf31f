; An atomic that is too wide for the GPU, or misaligned, takes a lock.
; RUN: %opt -passes=ferry-lock-wide-atomics %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: [[LOCK:%.*]] = call ptr @__ferry_lock_address(ptr %wide)
; CHECK-NEXT: store i128 1, ptr %wide
; CHECK-NEXT: call void @__ferry_unlock_address(ptr [[LOCK]])
; CHECK-NEXT: call ptr @__ferry_lock_address(ptr %packed)
; CHECK-NEXT: load i64, ptr %packed
; CHECK: call void @__ferry_unlock_address(
; CHECK-NEXT: atomicrmw add ptr %plain
define void @update(ptr %wide, ptr %packed, ptr %plain) {
  store atomic i128 1, ptr %wide monotonic, align 16
  atomicrmw add ptr %packed, i64 1 monotonic, align 4
  atomicrmw add ptr %plain, i64 1 monotonic, align 8
  ret void
}
