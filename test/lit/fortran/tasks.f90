! Tasks and task loops in GPU code.
! REQUIRES: flang, gpu
! RUN: %run 2>&1 | %check
program tasks
  implicit none
  integer :: squares(100), flag, i, step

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

  ! Flang fails on a step that is no constant, also on the host.
  do step = -7, 7, 14
    squares = 0
    !$omp target map(squares)
    !$omp taskloop shared(squares)
    do i = 50 - 3 * step, 50 + 3 * step + 1, step
      squares(i) = i
    end do
    !$omp end target
    !$omp taskloop shared(squares)
    do i = 50, 50 + 2 * step, step
      squares(i) = squares(i) + 1000
    end do
    !$omp taskloop shared(squares)
    do i = 50, 50 - step, step
      squares(i) = 0
    end do
    print '(i0)', sum(squares)
  end do
  ! CHECK-NEXT: 3321
  ! CHECK-NEXT: 3350
end program
