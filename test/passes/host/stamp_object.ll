; A host object's stamp has the contract's version, LLVM's, and what the unit is.
; RUN: %opt -passes=ferry-stamp-object %s | %check
; RUN: sed 's/device_code/fortran/' %s | %opt -passes=ferry-stamp-object | %check --check-prefix=FORTRAN
target triple = "x86_64-pc-linux-gnu"

; CHECK: @__ferry_object_3_{{19|22}}_2 = weak_odr hidden constant i8 0, comdat
; FORTRAN: @__ferry_object_3_{{19|22}}_1 =
!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22device_code\22: true}"}
