; What the host can compute becomes a further parameter of the specialized version.
; RUN: %opt -passes=ferry-hoist-launch-invariants %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @area_specialized(
; CHECK-SAME: i64 %3, i64 %4)
; CHECK: store i64 %4, ptr %1
define void @area_specialized(ptr %hidden, ptr %data, i64 %width, i64 %height) #0 {
  %inner = add i64 %width, -2
  %area = mul i64 %inner, %height
  store i64 %area, ptr %data
  ret void
}

attributes #0 = { "kernel" "ferry-specialized" }
