; The table of a recursive type no longer points at itself, and keeps its other fields.
; RUN: %opt -passes=ferry-drop-component-tables %s | %check
target triple = "nvptx64-nvidia-cuda"

%_QM__fortran_type_infoTderivedtype = type { ptr, ptr, i64, ptr, ptr, ptr, ptr, i8 }

@components = constant ptr @node
; CHECK: @node = {{.*}} { ptr @bindings, ptr null, i64 16, ptr null, ptr null, ptr null, ptr null, i8 1 }
@node = constant %_QM__fortran_type_infoTderivedtype { ptr @bindings, ptr null, i64 16, ptr null, ptr null, ptr null, ptr @components, i8 1 }
@bindings = constant i64 0

!ferry.unit = !{!0}
!0 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
