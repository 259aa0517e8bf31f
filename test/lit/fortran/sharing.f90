! The module for ferry.h.
! REQUIRES: gpu, flang
! UNSUPPORTED: remote
! RUN: %run 2>&1 | %check
program sharing
  use ferry
  use omp_lib
  implicit none
  type(c_ptr) :: buffer, again, event
  character(40) :: name
  integer(c_int) :: created, statuses(9)
  integer(c_int), target :: sent, received

  write (name, '(a, i0, a)') 'fortran ', getpid(), c_null_char
  statuses(1) = ferry_buffer_open(name, 0_c_size_t, 0, 0d0, buffer)
  statuses(2) = ferry_buffer_open_or_create(name, 4_c_size_t, 0, buffer, created)
  sent = 42
  statuses(3) = omp_target_memcpy(ferry_buffer_pointer(buffer), c_loc(sent), 4_c_size_t, 0_c_size_t, 0_c_size_t, &
                                  0, omp_get_initial_device())
  statuses(4) = ferry_buffer_publish(buffer)
  statuses(5) = ferry_buffer_open(name, 0_c_size_t, 0, ferry_forever, again)
  statuses(6) = omp_target_memcpy(c_loc(received), ferry_buffer_pointer(again), ferry_buffer_size(again), &
                                  0_c_size_t, 0_c_size_t, omp_get_initial_device(), 0)
  statuses(7) = ferry_event_create(name, 0, event)
  statuses(8) = ferry_event_signal(event, 0_c_intptr_t)
  statuses(9) = ferry_event_wait(event, 2_c_int64_t, 0_c_intptr_t, 0d0)
  ! CHECK: 3 0 0 0 0 0 0 0 7 1 42
  print '(*(i0, :, 1x))', statuses, created, received
  ! CHECK-NEXT: 3 7
  print '(*(i0, :, 1x))', ferry_error_not_found, ferry_error_timeout
end program
