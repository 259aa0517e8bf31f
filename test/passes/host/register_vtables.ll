; The program's vtables are registered, with a key for each function. The C++ library's are not.
; RUN: %opt -passes=ferry-register-vtables %s | %check
target triple = "x86_64-pc-linux-gnu"

@_ZTV5Shape = constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @area] }
@_ZTVSt9exception = constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @area] }

; CHECK: [[KEYS:@ferry.vtables]] = private constant [3 x i64] [i64 0, i64 0, i64 {{-?[1-9][0-9]+}}]
; CHECK: [[LIST:@ferry.vtables.[0-9]+]] = private constant [1 x {{.*}} { ptr @_ZTV5Shape, i64 3, ptr [[KEYS]] }]
; CHECK: call void @__ferry_register_vtables(ptr [[LIST]], i64 1)
; CHECK: call void @__ferry_unregister_vtables(ptr [[LIST]], i64 1)
declare double @area(ptr)
