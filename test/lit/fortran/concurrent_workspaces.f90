! An array that a `do concurrent` passes whole is each iteration's own if the subroutine uses it as a workspace, whatever its size.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -cpp -DSOLVERS -fdo-concurrent-to-openmp=device -c %s -o %t.solvers.o
! BUILD: %fc -cpp -fdo-concurrent-to-openmp=device %s %t.solvers.o -o %t
! RUN: env FERRY_CPU_JITTER=1 %run
#ifdef SOLVERS
module solvers
  implicit none
  integer :: offset = 0
contains
  pure subroutine fill(n, value, work)
    integer, intent(in) :: n, value
    integer, intent(out) :: work(n)
    integer :: k
    do k = 1, n
      work(k) = value
    end do
  end subroutine

  pure subroutine solve(column, n, work, results)
    integer, intent(in) :: column, n
    integer, intent(inout) :: work(:), results(0:)
    if (column < 0) return
    call fill(n, column, work)
    if (column == 1) results(0) = -1
    results(column) = sum(work(:n))
  end subroutine

  pure subroutine sweep(levels, work, total)
    integer, intent(in) :: levels
    integer, intent(inout) :: work(:), total
    integer :: k
    do k = levels, 1, -1
      work(k) = levels
    end do
    total = sum(work(:levels))
  end subroutine

  pure subroutine pivot(column, work, results)
    integer, intent(in) :: column
    integer, intent(inout) :: work(:), results(0:)
    work = column + offset
    work(mod(column, size(work)) + 1) = 0
    results(column) = results(column) + sum(work)
  end subroutine
end module
#else
module state
  implicit none
  integer, parameter :: columns = 600
  integer :: depth = 200
  integer, allocatable :: scratch(:)
  integer :: fixed(200), large(2000)
contains
  pure subroutine add_up(column, work, total)
    integer, intent(in) :: column
    integer, intent(inout) :: work(:), total
    work(:) = column
    total = total + sum(work)
  end subroutine
end module

program main
  use solvers
  use state
  implicit none
  integer :: results(0:columns), expected(columns), i, k
  allocate (scratch(depth))
  expected = [(i, i = 1, columns)]
  results = 0
  do concurrent (i = 1:columns)
    call solve(i, depth, scratch, results)
  end do
  if (results(0) /= -1 .or. any(results(1:) /= 200 * expected)) error stop 1
  do concurrent (i = 1:columns)
    call pivot(i, fixed, results)
  end do
  if (any(results(1:) /= 399 * expected)) error stop 2
  do concurrent (i = 1:columns)
    call add_up(i, scratch, results(i))
  end do
  if (any(results(1:) /= 599 * expected)) error stop 3

  ! How much of the workspace an iteration uses does not tell the iterations apart.
  do concurrent (i = 1:columns)
    call sweep(expected(i), large, results(i))
  end do
  if (any(results(1:) /= expected**2)) error stop 4
  do concurrent (i = 1:columns)
    do k = 1, expected(i)
      large(k) = i + 1
    end do
    results(i) = sum(large(:i))
  end do
  if (any(results(1:) /= expected * (expected + 1))) error stop 5
  do concurrent (i = 1:columns)
    large(:i) = i + 2
    results(i) = sum(large(:i))
  end do
  if (any(results(1:) /= expected * (expected + 2))) error stop 6
end program
#endif
