! A loop's scalars work without `private`, and those that threads really share stay shared.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules %s -o %t
! BUILD: %fc -module-dir %t.modules -O0 %s -o %t.O0
! RUN: env FERRY_CPU_JITTER=3 %run
! RUN: env FERRY_CPU_JITTER=3 %t.O0
module steps
  implicit none
contains
  recursive subroutine split(value, depth, half, rest)
    !$omp declare target
    integer, intent(in) :: value, depth
    integer, intent(out) :: half, rest
    half = value / 2
    rest = value - half
    if (depth > 0) call split(value, depth - 1, half, rest)
  end subroutine

  recursive subroutine copy(value, depth, result)
    !$omp declare target
    integer :: value, depth, result
    if (depth > 0) call copy(value, depth - 1, result)
    result = value
  end subroutine

  subroutine take_ticket(counter, ticket)
    !$omp declare target
    integer :: counter, ticket
    !$omp atomic capture
    counter = counter + 1
    ticket = counter
    !$omp end atomic
  end subroutine
end module

program loop_scalars
  use steps
  implicit none
  integer, parameter :: n = 600
  integer :: results(n, 2), i, j, half, rest, doubled, counter

  !$omp target teams distribute parallel do
  do i = 1, n
    if (i > 0) call split(i, 2, half, rest)
    call split(half + rest, 1, results(i, 1), results(i, 2))
  end do
  if (any(sum(results, 2) /= [(i, i = 1, n)])) error stop 1

  !$omp target teams distribute
  do j = 1, 2
    !$omp parallel do
    do i = 1, n
      doubled = 2 * i * j
      call copy(doubled, 2, results(i, j))
    end do
  end do
  if (any(results(:, 2) /= [(4 * i, i = 1, n)])) error stop 2

  counter = 0
  !$omp target parallel do
  do i = 1, n
    call take_ticket(counter, results(i, 1))
  end do
  if (sum(results(:, 1)) /= n * (n + 1) / 2) error stop 3

  ! A loop of the host's around the region is none of the kernel's.
  !$omp parallel do num_threads(2)
  do j = 1, 2
    !$omp target map(results(:, j))
    half = j
    do i = 1, n
      results(i, j) = half
    end do
    !$omp end target
  end do
  if (any(sum(results, 1) /= [n, 2 * n])) error stop 4
end program
