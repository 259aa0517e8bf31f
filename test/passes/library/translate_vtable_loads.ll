; A virtual call reads the device's copy of the vtable. A call through a plain pointer does not.
; RUN: %opt -passes=ferry-translate-vtable-loads %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @virtual(
; CHECK: [[WORD:%.*]] = call ptr @__ferry_find_vtable_word(ptr %slot)
; CHECK-NEXT: %function = load ptr, ptr [[WORD]]
; CHECK-NEXT: icmp eq ptr %function, null
define void @virtual(ptr %object) {
  %vtable = load ptr, ptr %object
  %slot = getelementptr ptr, ptr %vtable, i64 2
  %function = load ptr, ptr %slot
  call void %function(ptr %object)
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: %function = load ptr, ptr %pointer
; CHECK-NEXT: call void %function()
define void @plain(ptr %pointer) {
  %function = load ptr, ptr %pointer
  call void %function()
  ret void
}
