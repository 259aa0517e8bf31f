; A static variable gets a name of its own in the image, and an offload entry with that name.
; RUN: %opt -passes=ferry-export-private-variables %s | %check --check-prefix=HOST
; RUN: sed 's/x86_64-pc-linux-gnu/nvptx64-nvidia-cuda/' %s | %opt -passes=ferry-export-private-variables | %check
target triple = "x86_64-pc-linux-gnu"

; HOST: @steps = internal global
; HOST: c"steps_AB\00"
; HOST: c"shy\00"
; HOST-NOT: c"table
; CHECK: @steps_AB = protected global i32 1
; CHECK: @shy = protected global i32 2
; CHECK: @table = internal constant
@steps = internal global i32 1
@shy = hidden global i32 2
@table = internal constant i32 3

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22static_variables\22: [\22steps\22, \22shy\22, \22table\22]}"}
