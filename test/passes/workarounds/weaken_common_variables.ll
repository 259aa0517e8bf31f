; A common variable becomes weak.
; RUN: %opt -passes=ferry-weaken-common-variables %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @block = weak global i64 0
@block = common global i64 0
; CHECK: @initialized = global i64 1
@initialized = global i64 1

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
