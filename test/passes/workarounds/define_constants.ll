; A copy takes the place of a constant that is only declared, unless code would have to compute its value.
; RUN: %opt -passes=ferry-define-constants %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @computed = external constant i32
; CHECK: @pi = weak_odr hidden constant double 3.0
; CHECK: @table = internal constant [2 x i32] [i32 1, i32 2]
; CHECK: @users = global [3 x ptr] [ptr @pi, ptr @table, ptr @computed]
@pi = external constant double
@table = external constant [2 x i32]
@computed = external constant i32
@__ferry_shared_constant.pi = internal constant double 3.0
@__ferry_private_constant.table = internal constant [2 x i32] [i32 1, i32 2]
@__ferry_private_constant.computed = internal global i32 0
@users = global [3 x ptr] [ptr @pi, ptr @table, ptr @computed]
