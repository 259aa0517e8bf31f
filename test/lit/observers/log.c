// LIBOMPTARGET_INFO's bits, set from outside and by the program, and the dump of the table.
// RUN: env LIBOMPTARGET_INFO=32 %run 2>&1 | %check --check-prefixes=COPIES,CHECK
// RUN: env LIBOMPTARGET_INFO=0x9 %run 2>&1 | %check --check-prefixes=MAPS,CHECK
// RUN: env LIBOMPTARGET_INFO=-1 %run 2>&1 | grep -e launching -e found | %check --check-prefix=ALL
#include "support.h"

void __tgt_set_info_flag(uint32_t bits);
void ompx_dump_mapping_tables(void);

int main(void) {
  int größe[4] = {0};
  // MAPS: ferry: info: {{.*}}log.c:[[@LINE+4]]: device 0: enter data with 1 item
  // MAPS-NEXT: to 'größe' (16 bytes at {{.*}})
  // MAPS-NEXT: ferry: info: {{.*}}: mapped 'größe' (16 bytes at {{.*}}), at device address {{.*}}
  // COPIES: ferry: info: {{.*}}log.c:[[@LINE+1]]: device 0: copying 16 bytes of 'größe' from {{.*}}
#pragma omp target enter data map(to : größe)
  // CHECK-NEXT: ferry: info: device 0 has 1 mapping
  // CHECK-NEXT: 'größe' (16 bytes at {{.*}}), mapped at {{.*}}log.c:[[@LINE-2]]: device {{.*}}, count 1, holds 0
  ompx_dump_mapping_tables();

  __tgt_set_info_flag(16);
  // CHECK-NEXT: ferry: info: {{.*}}log.c:[[@LINE+2]]: device 0: launching {{.*main.*}} with 1 blocks of {{.*}}
  // ALL: ferry: info: {{.*}}launching {{.*}}
#pragma omp target
  größe[0] = 1;
  __tgt_set_info_flag(0);
#pragma omp target exit data map(from : größe)
}
