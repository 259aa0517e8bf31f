! Flang accepts these directives, and would translate them wrongly. Each is built alone, since any error has
! the wrapper rewrite them all.
! REQUIRES: flang, gpu
! BUILD: %fc -cpp -DSTEP -c %s -o %t.step.o && %fc -cpp -DTRIANGLE -c %s -o %t.triangle.o
! BUILD: %fc -cpp -DBOUNDS -c %s -o %t.bounds.o
! BUILD: %fc -cpp %s %t.step.o %t.triangle.o %t.bounds.o -o %t
! RUN: %run
#if defined(STEP)
subroutine open_section
  implicit none
  integer :: values(6)
  values = 1
  !$omp target data map(to: values)
  values = 0
  !$omp target update &
  !$omp& from(values(2::2))
  !$omp end target data
  if (any(values /= [0, 1, 0, 1, 0, 1])) error stop 1
end subroutine
#elif defined(TRIANGLE)
subroutine triangle_in_parallel
  implicit none
  integer :: round, i, j, total, ones(5, 5)
  !$omp parallel do num_threads(1) private(total)
  do round = 1, 2
    total = 0
    !$omp target teams loop collapse(2)
    do j = 1, 5
      do i = 1, 5
        ones(i, j) = 1
      end do
    end do
    !$omp target teams distribute parallel do collapse(2) reduction(+: total)
    do j = 1, 5
      do i = j, 5
        total = total + ones(i, j)
      end do
    end do
    if (total /= 15) error stop 2
  end do
end subroutine
#elif defined(BOUNDS)
subroutine bounds_in_teams(last)
  implicit none
  integer :: last, i, table(7:last), seen(2)
  table = [(10 * i, i = 7, last)]
  !$omp target teams loop firstprivate(table)
  do i = 1, 2
    seen(i) = table(i + 6) + sum(table(:)) + ubound(table, 1)
  end do
  !$omp end target teams loop
  if (any(seen /= [70, 80] + 240 + 9)) error stop 5
end subroutine
#else
program misread_directives
  use omp_lib, only: omp_initial_device, omp_is_initial_device
  implicit none
  integer :: i, k, last, values(8)
  logical :: is_on_host
  call open_section
  call triangle_in_parallel
  call bounds_in_teams(9)

  ! These are only refused.
  !$omp target device(omp_initial_device) map(from: is_on_host)
  is_on_host = omp_is_initial_device()
  !$omp end target
  if (.not. is_on_host) error stop 3
  values = 0
  !$omp target enter data map(tofrom: values)
  !$omp target teams distribute parallel do lastprivate(last)
  do i = 1, 8
    do k = 1, 9
      if (k > i) exit
    end do
    values(i) = values(i) + k
    last = k
  end do
  !$omp target exit data map(tofrom: values)
  if (last /= 9 .or. any(values /= [(i + 1, i = 1, 8)])) error stop 4

  values = 0
  !$omp target teams loop
  do i = 1, 8
    if (i == 2) cycle
    do k = 1, 3
      if (k == 2) cycle
      values(i) = values(i) + 1
    end do
  end do
  !$omp target parallel do
  do 10 i = 1, 8
    if (i > 1) cycle
    values(i) = 9
10 continue
  if (any(values /= [9, 0, 2, 2, 2, 2, 2, 2])) error stop 6

  !$omp target teams distribute parallel do simd
  do i = 1, 8
    values(i) = i
  end do
  !$omp end target teams distribute parallel do
  if (sum(values) /= 36) error stop 7
end program
#endif
