; A module gets the stamp, and so does each of its GPU functions.
; RUN: %opt -passes=ferry-stamp-module %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @solve() #0
; CHECK: attributes #0 = { "ferry-compiled"="3" }
; CHECK-NOT: !ferry.unit
; CHECK: !{i32 1, !"ferry-compiled", i32 3}
define void @solve() {
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
