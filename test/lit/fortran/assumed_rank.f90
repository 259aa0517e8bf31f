! A kernel passes scalars and arrays to an assumed-rank argument, and allocates pointers like another array.
! REQUIRES: flang, gpu
! RUN: %run
program assumed_rank
  implicit none
  integer :: table(0:2, 2), results(3), i
  table = reshape([(i, i = 1, 6)], [3, 2])
  !$omp target map(from: results)
  results = [total(table(1, 1)), total(table(::2, 2)), total(table)]
  !$omp end target
  if (any(results /= [2, 4, 21])) error stop 1

  !$omp target map(results)
  block
    integer, pointer :: copy(:), other(:)
    allocate (copy, source=results)
    allocate (other, mold=copy)
    other = copy + 1
    results = other
    deallocate (copy, other)
  end block
  !$omp end target
  if (any(results /= [3, 5, 22])) error stop 2
contains
  integer function total(values)
    integer, intent(in) :: values(..)
    !$omp declare target
    select rank (values)
    rank (0)
      total = values
    rank (1)
      total = values(1)
    rank (2)
      total = sum(values)
    rank default
      total = -1
    end select
  end function
end program
