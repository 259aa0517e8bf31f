! A construct with `nowait` is right after its procedure has returned, for any kind of argument.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules -O0 %s -o %t
! RUN: env FERRY_CPU_JITTER=1 %run
module steps
  implicit none
  type :: cloud
    real(8), allocatable :: places(:)
  end type
  integer :: order
contains
  subroutine add(values, amount)
    real(8) :: values(:)
    complex(8), value :: amount
    integer :: i
    !$omp target teams distribute parallel do nowait depend(inout: order) map(present, alloc: values)
    do i = 1, size(values)
      values(i) = values(i) + amount%re
    end do
  end subroutine

  subroutine push(particles)
    class(cloud) :: particles
    !$omp target nowait depend(inout: order)
    particles%places = particles%places + 1
    !$omp end target
  end subroutine

  recursive subroutine overwrite_stack(depth)
    integer :: depth
    integer, volatile :: words(400)
    words = -1
    if (depth > 0) call overwrite_stack(depth - 1)
  end subroutine
end module

program deferred_arguments
  use steps
  implicit none
  real(8) :: values(100) = 0
  type(cloud) :: particles
  integer :: step

  particles%places = [0, 10]
  !$omp target data map(values)
  do step = 1, 40
    call add(values, cmplx(step, 0, 8))
    call push(particles)
    call overwrite_stack(2)
  end do
  !$omp taskwait
  !$omp end target data
  if (any(values /= 40 * 41 / 2)) error stop 1
  if (any(particles%places /= [40, 50])) error stop 2
end program
