; The runtime is told the size of each `copyprivate` variable. One of unknown size is refused.
; RUN: %opt -passes=ferry-add-copyprivate-sizes %s | %check
; RUN: sed 's/store ptr %variable/store ptr %unknown/' %s | %fails %opt -passes=ferry-add-copyprivate-sizes 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

; CHECK: store i64 24, ptr
; CHECK: call void @__ferry_copyprivate(ptr %list, ptr {{.*}}, i32 1, ptr @assign, i32 %is_source)
; REFUSED: error: {{.*}}copyprivate needs a variable or a parameter
define void @single(i32 %is_source, ptr %unknown) {
  %variable = alloca [3 x double]
  %list = alloca [1 x ptr]
  store ptr %variable, ptr %list
  call void @__kmpc_copyprivate(ptr null, i32 0, i64 8, ptr %list, ptr @assign, i32 %is_source)
  ret void
}

declare void @assign(ptr, ptr)
declare void @__kmpc_copyprivate(ptr, i32, i64, ptr, ptr, i32)
