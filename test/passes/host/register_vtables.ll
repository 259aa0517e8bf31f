; The program's vtables are registered, with a key for each function. The C++ library's are not. A Fortran type's main table
; and an indirect procedure have keys of their own.
; RUN: %opt -passes=ferry-register-vtables %s | %check
target triple = "x86_64-pc-linux-gnu"

@_ZTV5Shape = constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @area] }
@_ZTVSt9exception = constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @area] }
@_QMmEXdtXnode = constant [2 x i64] zeroinitializer

; CHECK: [[KEYS:@ferry.vtables]] = private constant [3 x i64] [i64 0, i64 0, i64 {{-?[1-9][0-9]+}}]
; CHECK: [[LIST:@ferry.vtables.[0-9]+]] = private constant [3 x {{.*}} { ptr @_ZTV5Shape, i64 24, ptr [[KEYS]], i64 0 }
; CHECK-SAME: { ptr @_QMmEXdtXnode, i64 16, ptr null, i64 -{{[0-9]+}} }
; CHECK-SAME: { ptr @law, i64 0, ptr null, i64 {{-?[1-9][0-9]+}} }]
; CHECK: call void @__ferry_register_vtables(ptr [[LIST]], i64 3)
; CHECK: call void @__ferry_unregister_vtables(ptr [[LIST]], i64 3)
declare double @area(ptr)
declare void @law() "ferry-indirect"
