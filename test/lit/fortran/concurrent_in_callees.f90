! A procedure with a `do concurrent` works when a kernel calls it, also if that kernel runs on the host.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
module series
  implicit none
contains
  pure integer function triangle(n) result(total)
    integer, intent(in) :: n
    integer :: i
    total = 0
    do concurrent (i = 1:n) reduce(+: total)
      total = total + i
    end do
  end function
end module

program concurrent_in_callees
  use series
  implicit none
  integer :: totals(20), n
  do concurrent (n = 1:20)
    totals(n) = triangle(n)
  end do
  !$omp target teams distribute num_teams(2)
  do n = 1, 20
    totals(n) = totals(n) + triangle(n)
  end do
  if (any(totals /= [(n * (n + 1), n = 1, 20)]) .or. triangle(4) /= 10) error stop 1
end program
