! A kernel's callees see the host's globals and variables, also those that no directive names.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -module-dir %t.modules -fdo-concurrent-to-openmp=device %s -o %t 2> %t.log
! RUN: %check < %t.log
! RUN: env FERRY_CPU_JITTER=3 %run
module tables
  implicit none
  type :: material
    real(8), allocatable :: density(:)
  end type
  real(8) :: fixed(0:3), factor = 1, linked(4), undeclared
  real(8), allocatable :: weights(:)
  type(material) :: steel
  integer :: visits(4) = 0
  !$omp declare target link(linked)
contains
  pure recursive function partial_sum(k) result(total)
    integer, intent(in) :: k
    real(8) :: total
    total = weights(k) * factor
    if (k > 1) total = total + partial_sum(k - 1)
  end function

  pure subroutine combine(k, value)
    integer, intent(in) :: k
    real(8), intent(out) :: value
    real(8) :: unused, shift
    common /shifts/ unused, shift
    value = partial_sum(k) + fixed(k - 1) + steel%density(k) + shift
  end subroutine

  subroutine visit(k)
    integer, intent(in) :: k
    integer :: steps(2) = [10, 20]
    visits(k) = visits(k) + steps(2)
  end subroutine

  real(8) function read_linked(k)
    !$omp declare target
    integer, intent(in) :: k
    read_linked = linked(k)
  end function

  ! CHECK: ferry: warning: {{.*}}.f90:[[@LINE+2]]: this 'declare target' procedure uses 'undeclared', {{.*}}
  ! CHECK-NEXT: help: name the variable in 'declare target', and copy it with 'target update'
  real(8) function read_undeclared()
    !$omp declare target
    read_undeclared = undeclared
  end function
end module

program callees_globals
  use tables
  implicit none
  real(8) :: results(4), expected(4), unused, shift, large(2000), small
  common /shifts/ unused, shift
  integer :: i, round

  weights = [1, 2, 3, 4]
  steel%density = [100, 200, 300, 400]
  do round = 1, 2
    fixed = [10, 20, 30, 40] * round
    factor = round + 1
    shift = 1000 * round
    do i = 1, 4
      call combine(i, expected(i))
    end do
    results = 0
    do concurrent (i = 1:4)
      call combine(i, results(i))
    end do
    if (any(results /= expected)) error stop 1
    results = 0
    !$omp target teams distribute parallel do
    do i = 1, 4
      call combine(i, results(i))
      results(i) = results(i) - fixed(i - 1)
      call visit(i)
    end do
    if (any(results /= expected - fixed)) error stop 2
    if (any(visits /= 20 * round)) error stop 3
  end do

  linked = [5, 6, 7, 8]
  undeclared = 0.5
  !$omp target teams distribute parallel do map(to: linked)
  do i = 1, 4
    results(i) = read_linked(i) + read_undeclared()
  end do
  if (any(results /= linked + 0.5)) error stop 4

  large = 3
  small = 2
  call fill
  if (any(results /= [7, 8, 9, 10])) error stop 5
contains
  subroutine fill
    do concurrent (i = 1:4)
      results(i) = from_host(i)
    end do
  end subroutine

  pure real(8) function from_host(k)
    integer, intent(in) :: k
    from_host = large(k) * small + k
  end function
end program
