! REQUIRES: gpu, flang
! BUILD: mkdir -p %t.modules && %fc %S/../../../examples/unified/patches.f90 -o %t
! UNSUPPORTED: remote
! RUN: %run 2>&1 | %check
! CHECK: 8 patches: correct
