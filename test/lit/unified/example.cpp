// REQUIRES: gpu
// BUILD: %cxx -Werror %S/../../../examples/unified/field.cpp -o %t
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
// CHECK: 200 sources at 40000 probes, strongest field {{.*}}: correct
