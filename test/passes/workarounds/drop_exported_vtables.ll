; Clang's export of a vtable no longer keeps it in the image.
; RUN: %opt -passes=ferry-drop-exported-vtables %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__omp_offloading_1_2_vtable = internal constant ptr @_ZTV5Shape
; CHECK: @llvm.used = appending global [1 x ptr] [ptr @own]
@_ZTV5Shape = linkonce_odr constant [3 x ptr] zeroinitializer
@__omp_offloading_1_2_vtable = constant ptr @_ZTV5Shape
@own = constant ptr @_ZTV5Shape
@llvm.used = appending global [2 x ptr] [ptr @__omp_offloading_1_2_vtable, ptr @own], section "llvm.metadata"
