! Pointer components behind allocatable arrays, as flow solvers hold their fields.
! REQUIRES: flang, gpu
! BUILD: %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
program nested_pointers
  implicit none
  type :: scalar_field
    real(8), pointer :: values(:) => null()
  end type
  type :: vector_field
    type(scalar_field), allocatable :: parts(:)
  end type
  type(vector_field), allocatable :: states(:)
  real(8), pointer :: alias(:)
  integer :: i, part

  allocate (states(2))
  allocate (states(2)%parts(3))
  do part = 1, 3
    allocate (states(2)%parts(part)%values(4), source=real(part, 8))
    alias => states(2)%parts(part)%values
    !$omp target enter data map(to: alias)
  end do
  part = 2
  states(2)%parts(part)%values = 7
  !$omp target update to(states(2)%parts(part)%values(2:3))
  call double(states(2)%parts)
  do part = 1, 3
    !$omp target update from(states(2)%parts(part)%values)
  end do
  if (any(states(2)%parts(2)%values /= [4, 14, 14, 4])) error stop 1
  if (any(states(2)%parts(3)%values /= 6)) error stop 2
contains
  subroutine double(parts)
    type(scalar_field) :: parts(:)
    do concurrent (part = 1:3, i = 1:4)
      parts(part)%values(i) = 2 * parts(part)%values(i)
    end do
  end subroutine
end program
