// REQUIRES: gpu
// BUILD: %cxx %S/../../../examples/unified/field.cpp -o %t
// RUN: %run 2>&1 | %check
// CHECK: 200 sources at 40000 probes, strongest field {{.*}}: correct
