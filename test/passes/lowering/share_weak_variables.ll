; A variable that another image may have too is reached through a pointer, unless there is no other.
; RUN: %opt -passes=ferry-share-weak-variables %s | %check
; RUN: env _FERRY_ONLY_IMAGE=1 %opt -passes=ferry-share-weak-variables %s | %check --check-prefix=ALONE
target triple = "nvptx64-nvidia-cuda"

; ALONE-NOT: __ferry_shared
; CHECK: @__ferry_shared_count = weak protected addrspace(1) externally_initialized global ptr @count
; CHECK-NOT: @__ferry_shared
@count = weak_odr global i32 0
@own = global i32 0
@table = weak_odr constant i32 1

; CHECK-LABEL: @adds(
; CHECK: [[COUNT:%.*]] = load ptr, ptr addrspace(1) @__ferry_shared_count
; CHECK: load i32, ptr @table
; CHECK: store i32 %value, ptr [[COUNT]]
; CHECK: store i32 %value, ptr @own
define void @adds() {
  %value = load i32, ptr @table
  store i32 %value, ptr @count
  store i32 %value, ptr @own
  ret void
}
