! A kernel calls a binding of a type whose table the host's optimised code no longer needs.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
module scales
  implicit none
  type scale
    integer :: factor = 2
  contains
    procedure :: apply
  end type
contains
  pure integer function apply(this, value)
    class(scale), intent(in) :: this
    integer, intent(in) :: value
    apply = this%factor * value
  end function

  pure subroutine store(this, value, result)
    class(scale), intent(in) :: this
    integer, intent(in) :: value
    integer, intent(out) :: result
    result = this%apply(value)
  end subroutine
end module

program resolved_bindings
  use scales
  implicit none
  type(scale) :: doubling
  integer :: results(3), i
  do concurrent (i = 1:3)
    call store(doubling, i, results(i))
  end do
  if (any(results /= [2, 4, 6])) error stop 1
end program
