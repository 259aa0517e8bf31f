; A shared library's variable is reached through a pointer. Any other that lacks a definition is left for the linker.
; RUN: env _FERRY_LIBRARY_SYMBOLS='table unused' %opt -passes=ferry-import-library-variables %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: @table =
; CHECK: @__ferry_import_table = weak_odr protected addrspace(1) externally_initialized global ptr null
@table = external global [4 x i32]
@missing = external global i32

; CHECK: [[TABLE:%.*]] = load ptr, ptr addrspace(1) @__ferry_import_table
; CHECK: [[ELEMENT:%.*]] = getelementptr i8, ptr [[TABLE]], i64 8
; CHECK: load i32, ptr [[ELEMENT]]
; CHECK: store i32 %value, ptr @missing
define void @reader() {
  %value = load i32, ptr getelementptr (i8, ptr @table, i64 8)
  store i32 %value, ptr @missing
  ret void
}
