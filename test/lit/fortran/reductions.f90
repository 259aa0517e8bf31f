! Reductions of every type and operator, and of arrays of any size.
! REQUIRES: flang, gpu
! RUN: %run
program reductions
  implicit none
  call scalars(1000)
  call arrays(900, 40)
contains
  subroutine scalars(n)
    integer :: n, i, bits
    integer(2) :: least
    real :: most
    real(8) :: total
    complex(8) :: turned
    logical :: every, some
    bits = 0; least = 999; most = -1; total = 0.5d0; turned = 1; every = .true.; some = .false.
    !$omp target teams distribute parallel do reduction(ieor: bits) reduction(min: least) reduction(max: most) &
    !$omp reduction(+: total) reduction(*: turned) reduction(.and.: every) reduction(.or.: some)
    do i = 1, n
      bits = ieor(bits, i)
      least = min(least, int(abs(i - 400) + 7, 2))
      most = max(most, real(mod(i, 301)))
      total = total + i
      if (i <= 5) turned = turned * (0, 1)
      every = every .and. i /= 999
      some = some .or. i == 2
    end do
    if (bits /= 1000 .or. least /= 7 .or. most /= 300 .or. total /= 500500.5d0) error stop 'numbers'
    if (turned /= (0, 1) .or. every .or. .not. some) error stop 'complex and logical'
  end subroutine

  subroutine arrays(n, m)
    integer :: n, m, i, j, small(0:2, 2), large(1500), automatic(m), rows(m, 4), own(m)
    real(8), allocatable :: highest(:, :)
    allocate (highest(-1:1, 3))
    small = 1; large = 2; automatic = 3; highest = 0
    !$omp target teams distribute parallel do num_teams(3) reduction(+: small, large, automatic) reduction(max: highest)
    do i = 1, n
      small(mod(i, 3), 2) = small(mod(i, 3), 2) + 1
      large(i) = large(i) + i
      automatic(1 + mod(i, 2)) = automatic(1 + mod(i, 2)) + 1
      highest(mod(i, 3) - 1, 3) = max(highest(mod(i, 3) - 1, 3), real(i, 8))
    end do
    if (any(small(:, 1) /= 1) .or. any(small(:, 2) /= 1 + n / 3)) error stop 'small'
    if (any(large /= [(2 + merge(i, 0, i <= n), i = 1, 1500)])) error stop 'large'
    if (any(automatic(:2) /= 3 + n / 2) .or. any(automatic(3:) /= 3)) error stop 'automatic'
    if (any(highest(:, 3) /= [n, n - 2, n - 1]) .or. any(highest(:, :2) /= 0)) error stop 'allocatable'

    !$omp target teams distribute private(own) map(from: rows)
    do j = 1, 4
      own = j
      !$omp parallel do reduction(+: own)
      do i = 1, 5 * m
        own(1 + mod(i, m)) = own(1 + mod(i, m)) + 1
      end do
      rows(:, j) = own
    end do
    if (any(rows /= spread([6, 7, 8, 9], 1, m))) error stop 'inner'
  end subroutine
end program
