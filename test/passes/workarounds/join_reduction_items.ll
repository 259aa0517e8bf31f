; The copies of two elements of one array lie as far apart as the elements.
; RUN: %opt -passes=ferry-join-reduction-items %s | %check
target triple = "nvptx64-nvidia-cuda"

@first = private constant [21 x i8] c"ferry.array_part 5 8\00"
@second = private constant [22 x i8] c"ferry.array_part 5 32\00"

; CHECK-LABEL: @region(
; CHECK: [[WHOLE:%.*]] = alloca [32 x i8]
; CHECK: [[FAR:%.*]] = getelementptr inbounds i8, ptr [[WHOLE]], i64 24
; CHECK: store double 2.0{{.*}}, ptr [[FAR]]
define void @region() {
  %near = alloca double
  %far = alloca double
  call void @llvm.var.annotation.p0.p0(ptr %near, ptr @first, ptr null, i32 0, ptr null)
  call void @llvm.var.annotation.p0.p0(ptr %far, ptr @second, ptr null, i32 0, ptr null)
  store double 1.0, ptr %near
  store double 2.0, ptr %far
  ret void
}

declare void @llvm.var.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
