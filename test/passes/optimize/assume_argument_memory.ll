; A specialized version assumes that its arrays are distinct or aligned only where that gains something.
; RUN: %opt -passes=ferry-assume-argument-memory %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @read_after_write_specialized(
; CHECK-NEXT: store {{.*}} !alias.scope [[TO:![0-9]+]], !noalias [[FROM:![0-9]+]]
; CHECK-NEXT: load {{.*}} !invariant.load {{.*}} !alias.scope [[FROM]], !noalias [[TO]]
define i32 @read_after_write_specialized(ptr %hidden, ptr %to, ptr %from) #0 {
  store i32 1, ptr %to
  %value = load i32, ptr %from
  ret i32 %value
}

; CHECK-LABEL: @read_first_specialized(
; CHECK-NOT: !noalias
define void @read_first_specialized(ptr %hidden, ptr %to, ptr %from) #0 {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; The pointer in the table may point at `from`.
; CHECK-LABEL: @through_table_specialized(
; CHECK-NOT: !invariant.load
; CHECK: store i32 2, ptr %other, align 4{{$}}
; CHECK-NOT: !invariant.load
define i32 @through_table_specialized(ptr %hidden, ptr %to, ptr %from, ptr %table) #0 {
  store i32 1, ptr %to
  %other = load ptr, ptr %table
  store i32 2, ptr %other
  %value = load i32, ptr %from
  ret i32 %value
}

; Another kernel may write `from`, and then set the flag.
; CHECK-LABEL: @waits_specialized(
; CHECK-NOT: !invariant.load
define i32 @waits_specialized(ptr %hidden, ptr %to, ptr %from, ptr %flag) #0 {
  %seen = load atomic i32, ptr %flag acquire, align 4
  store i32 %seen, ptr %to
  %value = load i32, ptr %from
  ret i32 %value
}

; CHECK-LABEL: @quads_specialized(
; CHECK-SAME: ptr align 16 %quads, ptr %singles,
define void @quads_specialized(ptr %hidden, ptr %quads, ptr %singles, i64 %index) #0 {
  %quad = getelementptr inbounds [4 x i32], ptr %quads, i64 %index
  %value = load i32, ptr %quad, align 4
  %single = getelementptr inbounds i32, ptr %singles, i64 %index
  store i32 %value, ptr %single, align 4
  ret void
}

attributes #0 = { "kernel" "ferry-specialized" }
