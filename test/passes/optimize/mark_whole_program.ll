; Code is assembled as a whole program unless it needs another file's function, or recurses.
; RUN: sed s/CALLEE/leaf/ %s | %opt -passes=ferry-mark-whole-program | %check --check-prefix=WHOLE
; RUN: sed s/CALLEE/foreign/ %s | %opt -passes=ferry-mark-whole-program | %check --check-prefix=LINKED
; RUN: sed s/CALLEE/caller/ %s | %opt -passes=ferry-mark-whole-program | %check --check-prefix=LINKED
target triple = "nvptx64-nvidia-cuda"

; WHOLE: module asm
; LINKED-NOT: module asm
define void @caller() {
  call void @CALLEE()
  ret void
}

define void @leaf() {
  ret void
}

declare void @foreign()
