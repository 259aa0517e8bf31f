! A kernel passes procedures as arguments, from its own file and from another.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -cpp -DMODULES -c %s -o %t.o && %fc -cpp %s %t.o -o %t
! RUN: %run
#ifdef MODULES
module rules
  implicit none
contains
  real function square(x)
    !$omp declare target
    real, intent(in) :: x
    square = x * x
  end function

  real function apply_twice(step, x)
    !$omp declare target
    procedure(square) :: step
    real, intent(in) :: x
    apply_twice = step(step(x))
  end function
end module
#else
module own_rules
  implicit none
contains
  real function next(x)
    real, intent(in) :: x
    next = x + 1
  end function
end module

program passed_procedures
  use rules
  use own_rules
  implicit none
  real :: values(4)
  integer :: i
  !$omp target teams distribute parallel do map(from: values)
  do i = 1, 4
    values(i) = apply_twice(square, real(i)) + apply_twice(next, 10.0)
  end do
  if (any(values /= [13, 28, 93, 268])) error stop 1
end program
#endif
