; An object that requires unified shared memory refers to the symbol that only Ferry's heap has. No other does.
; RUN: %opt -passes=ferry-request-unified-heap %s | %check
; RUN: sed 's/16, i32 8/16, i32 1/; s/i64 0, i64 8/i64 0, i64 1/' %s | %opt -passes=ferry-request-unified-heap \
; RUN:   | %check --check-prefix=OTHER
target triple = "x86_64-pc-linux-gnu"

; The entries of clang 19 and of clang 22.
@unversioned = constant { ptr, ptr, i64, i32, i32 } { ptr null, ptr null, i64 0, i32 16, i32 8 }, section "omp_offloading_entries"
@versioned = constant { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr } { i64 0, i16 1, i16 1, i32 16, ptr null, ptr null, i64 0, i64 8, ptr null }, section "llvm_offload_entries"

; CHECK: @ferry.unified = private constant ptr @__ferry_requires_unified_memory
; CHECK: @llvm.used = {{.*}} @ferry.unified
; OTHER-NOT: ferry
; OTHER: @versioned
; OTHER-NOT: ferry
