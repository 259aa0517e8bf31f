! Tasks and task loops in GPU code.
! REQUIRES: flang, gpu
! RUN: %run 2>&1 | %check
program tasks
  implicit none
  integer :: squares(100), flag, i

  flag = 0
  !$omp target map(from: squares) map(tofrom: flag)
  !$omp parallel num_threads(4)
  !$omp master
  !$omp taskloop
  do i = 1, 100
    squares(i) = i * i
  end do
  !$omp task shared(flag)
  flag = 7
  !$omp end task
  !$omp end master
  !$omp end parallel
  !$omp end target
  ! CHECK: 338350 7
  print '(i0, 1x, i0)', sum(squares), flag
end program
