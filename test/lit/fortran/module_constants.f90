! Kernels use the named constants of a module whose own file has no GPU code.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -cpp -DMODULES -c %s -o %t.o
! BUILD: %fc -cpp -fdo-concurrent-to-openmp=device %s %t.o -o %t
! RUN: %run
#ifdef MODULES
module tables
  implicit none
  type species
    integer(1) :: charge
    real(8) :: mass(2)
    character(3) :: name
  end type
  real(8), parameter :: corners(2, 0:3) = reshape([1, 2, 3, 4, 5, 6, 7, 8], [2, 4])
  complex, parameter :: roots(2) = [(0, 1), (0, -1)]
  logical, parameter :: is_odd(3) = [.true., .false., .true.]
  character(2), parameter :: symbols(3) = ['H ', 'He', 'Li']
  character(*), parameter :: axes = 'xyz'
  type(species), parameter :: ions(2) = [species(1, [1, 2], 'one'), species(2, [3, 4], 'two')]
end module
#else
module readers
  use tables, only: points => corners, roots, is_odd, symbols, axes, ions
  use iso_fortran_env, only: integer_kinds
  implicit none
contains
  pure real(8) function look_up(i)
    !$omp declare target
    integer, intent(in) :: i
    look_up = sum(points(:, i)) + aimag(roots(i)) + merge(10, 20, is_odd(i)) + len_trim(symbols(i)) &
              + ichar(axes(i:i)) + ions(i)%charge * ions(i)%mass(i) + index(ions(i)%name, 'o') + integer_kinds(i)
  end function
end module

program module_constants
  use readers
  implicit none
  real(8) :: seen(2)
  integer :: i
  !$omp target teams distribute parallel do map(from: seen)
  do i = 1, 2
    seen(i) = look_up(i) + points(i, i + 1)
  end do
  if (any(seen /= [look_up(1) + 5, look_up(2) + 8])) error stop 1
  do concurrent (i = 1:2)
    seen(i) = points(1, i) * ions(i)%mass(2)
  end do
  if (any(seen /= [6, 20])) error stop 2
end program
#endif
