; A divisor that the host knows comes with its reciprocal.
; RUN: %opt -passes=ferry-multiply-by-reciprocals,ferry-hoist-launch-invariants %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @general(
; CHECK: udiv i64
define void @general(ptr %hidden, ptr %data, i64 %width) "kernel" {
  %index = load i64, ptr %data
  %row = udiv i64 %index, %width
  store i64 %row, ptr %data
  ret void
}

; CHECK-LABEL: @varying_specialized(ptr %hidden, ptr %data, i64 %total)
; CHECK: udiv i64
define void @varying_specialized(ptr %hidden, ptr %data, i64 %total) #0 {
  %parts = load i64, ptr %data
  %share = udiv i64 %total, %parts
  store i64 %share, ptr %data
  ret void
}

; An index that is known to be small needs no product of 128 bits.
; CHECK-LABEL: @collapsed_specialized(
; CHECK-SAME: i64 %2, i64 {{.*}})
; CHECK-NOT: {{div|rem|i128}}
; CHECK: mul i64
; CHECK-NOT: {{div|rem|i128}}
; CHECK: ret void
define void @collapsed_specialized(ptr %hidden, ptr %data, i64 %width) #0 {
  %small = load i16, ptr %data
  %index = zext i16 %small to i64
  %row = sdiv i64 %index, %width
  %column = srem i64 %index, %width
  store volatile i64 %row, ptr %data
  store volatile i64 %column, ptr %data
  ret void
}

attributes #0 = { "kernel" "ferry-specialized" }
