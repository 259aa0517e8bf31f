; An argument is not copied if the carrier has a parameter of its type.
; RUN: %opt -passes=ferry-pass-objects-by-address %s | %check
target triple = "nvptx64-nvidia-cuda"

%Object = type { ptr }
%Plain = type { ptr }

; CHECK: define void @caller(ptr %object, ptr byval(%Plain) %plain)
; CHECK-NEXT: call void @callee(ptr %object, ptr byval(%Plain) %plain)
define void @caller(ptr byval(%Object) %object, ptr byval(%Plain) %plain) {
  call void @callee(ptr byval(%Object) %object, ptr byval(%Plain) %plain)
  ret void
}

; CHECK: declare void @callee(ptr, ptr byval(%Plain))
declare void @callee(ptr byval(%Object), ptr byval(%Plain))

define internal void @__ferry_unit(ptr byval(%Object) %object) "dontcall-error"="{}" {
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
