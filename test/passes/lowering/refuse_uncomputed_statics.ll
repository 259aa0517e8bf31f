; A lambda may use a computed static variable only if the device computes it too, and so has its guard.
; RUN: %opt -passes=ferry-refuse-uncomputed-statics %s | %check
; RUN: sed '/^@_ZGV/d' %s | %fails %opt -passes=ferry-refuse-uncomputed-statics 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

@text = private constant [22 x i8] c"ferry.computed_static\00"
@_ZZ4mainE5scale = internal global i32 0
@_ZGVZ4mainE5scale = internal global i64 0

; CHECK-NOT: call void @llvm.var.annotation
; REFUSED: error: {{.*}}the static variable 'main::scale' gets its value only on the host
define void @lambda() {
  %holder = alloca i64
  call void @llvm.var.annotation.p0.p0(ptr %holder, ptr @text, ptr null, i32 0, ptr null)
  store i64 ptrtoint (ptr @_ZZ4mainE5scale to i64), ptr %holder
  ret void
}

declare void @llvm.var.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
