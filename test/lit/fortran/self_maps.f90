! With `self_maps`, a kernel follows the host's pointers. The requirement comes from a module.
! REQUIRES: flang, gpu
! UNSUPPORTED: remote
! BUILD: mkdir -p %t.modules && %fc -fopenmp-version=60 %s -o %t
! RUN: %run
module fields
  implicit none
  !$omp requires self_maps
  type field
    integer, pointer :: values(:)
  end type
end module

program self_maps
  use fields
  implicit none
  type(field) :: own
  integer :: i
  allocate (own%values(10))
  !$omp target teams loop
  do i = 1, 10
    own%values(i) = i
  end do
  if (sum(own%values) /= 55) error stop 1
end program
