! Inner loops and automatic arrays give the serial result, and a kernel's pointer association lasts.
! REQUIRES: flang, gpu
! RUN: %run
module columns
  implicit none
  integer, pointer :: view(:)
  !$omp declare target(view)
contains
  subroutine reverse(column, n)
    !$omp declare target
    integer, intent(in) :: n
    integer, intent(inout) :: column(n)
    integer :: copy(n), i
    do concurrent(i=1:n)
      copy(i) = column(n + 1 - i)
    end do
    column = copy
  end subroutine

  subroutine check(m, n)
    integer, intent(in) :: m, n
    integer, allocatable :: grid(:, :), sums(:)
    integer :: i, j, total
    allocate (grid(n, m), sums(m))
    !$omp target teams loop
    do j = 1, m
      !$omp loop
      do i = 1, n
        grid(i, j) = i + j
      end do
    end do
    !$omp target teams distribute private(total)
    do j = 1, m
      call reverse(grid(:, j), n)
      total = 0
      !$omp parallel loop reduction(+: total)
      do i = 1, n
        total = total + i*grid(i, j)
      end do
      sums(j) = total
    end do
    if (any(sums /= [(sum([(i*(n + 1 - i + j), i=1, n)]), j=1, m)])) error stop 'sums'
  end subroutine
end module

program nests
  use columns
  implicit none
  integer, allocatable, target :: numbers(:)
  integer :: first, length
  call check(40, 70)
  call check(3, 1)
  call check(2, 1500)

  allocate (numbers(0:3), source=0)
  !$omp target enter data map(to: numbers)
  !$omp target
  view => numbers
  !$omp end target
  call inquire()
  if (first /= 0 .or. length /= 4) error stop "the kernel's association"
  view => numbers(1:2)
  call inquire()
  if (first /= 1 .or. length /= 2) error stop "the host's association"
contains
  subroutine inquire()
    !$omp target map(from: first, length)
    first = lbound(view, 1)
    length = size(view)
    !$omp end target
  end subroutine
end program
