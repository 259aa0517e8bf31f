! The iterations of a `do concurrent` get their own copies of what they use as their own, reduce what they only
! combine, and share the rest. The jitter lets races show on the simulator.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t 2> %t.log
! RUN: %check < %t.log
! RUN: env FERRY_CPU_JITTER=3 %run
module locality
  implicit none
  integer, parameter :: n = 3000
  real(8) :: of_module(3)
contains
  pure subroutine fill(work, seed)
    real(8), intent(out) :: work(3)
    integer, intent(in) :: seed
    integer :: k
    do concurrent (k = 1:3)
      work(k) = seed * k
    end do
  end subroutine

  subroutine scratch(out, depth, workspace)
    real(8), intent(out) :: out(n)
    integer, intent(in) :: depth
    real(8) :: workspace(:), fixed(3), automatic(depth), stated(2), start
    real(8), allocatable :: grown(:)
    character(3) :: text
    integer :: i, k
    start = 5
    do concurrent (i = 1:n) local(stated) local_init(start)
      call fill(fixed, i)
      do k = 1, depth
        automatic(k) = i
        workspace(k) = 2 * i
      end do
      of_module = i
      stated = i
      start = start + i
      text = merge('odd', 'eve', mod(i, 2) == 1)
      grown = fixed(1:2)
      out(i) = sum(fixed) + sum(automatic) + workspace(depth) + of_module(2) + stated(2) + start + sum(grown)
      if (text == 'odd') out(i) = -out(i)
    end do
  end subroutine

  subroutine operators(values)
    integer, intent(in) :: values(n)
    integer :: i, least, most, all_bits, any_bits, parity, counts(0:3), peaks(2)
    real(8) :: low, high, product
    complex(8) :: turn
    logical :: all_positive, any_seven, same
    least = huge(1); most = 0; all_bits = -1; any_bits = 0; parity = 0; counts = 1; peaks = 0
    low = 1d9; high = -1d9; product = 1; turn = 0; all_positive = .true.; any_seven = .false.; same = .true.
    do concurrent (i = 1:n) reduce(min: least, low) reduce(max: most, high, peaks) reduce(iand: all_bits) &
        reduce(ior: any_bits) reduce(ieor: parity) reduce(*: product) reduce(+: counts, turn) &
        reduce(.and.: all_positive) reduce(.or.: any_seven) reduce(.neqv.: same)
      least = min(least, values(i)); most = max(most, values(i))
      low = min(low, real(values(i), 8)); high = max(high, real(values(i), 8))
      all_bits = iand(all_bits, ior(values(i), 4)); any_bits = ior(any_bits, values(i)); parity = ieor(parity, values(i))
      if (i <= 10) product = product * 2
      counts(mod(i, 4)) = counts(mod(i, 4)) + 1
      peaks(1 + mod(i, 2)) = max(peaks(1 + mod(i, 2)), i)
      turn = turn + (1, -1)
      all_positive = all_positive .and. values(i) > 0; any_seven = any_seven .or. values(i) == 7
      same = same .neqv. i == 5
    end do
    if (least /= 1 .or. most /= n .or. low /= 1 .or. high /= n .or. product /= 1024) error stop 1
    if (all_bits /= 4 .or. any_bits /= 4095 .or. parity /= iparity(values)) error stop 2
    if (any(counts /= 1 + n / 4) .or. any(peaks /= [n, n - 1]) .or. turn /= (n, -n)) error stop 3
    if (.not. all_positive .or. .not. any_seven .or. same) error stop 4
    !$omp target teams distribute parallel do reduction(min: most)
    do i = 1, n
      most = min(most, values(i))
    end do
    if (most /= 1) error stop 5
  end subroutine

  subroutine unstated(values)
    integer, intent(in) :: values(n)
    integer :: i, j, total, most, found, next, places(n), rim(0:n + 1), rows(4)
    logical :: any_seven
    integer, allocatable :: place
    allocate (place, source=0)
    total = 0; most = 0; found = 0; any_seven = .false.; rim = 0
    do concurrent (i = 1:n)
      total = total - 1 + 2 * values(i)
      most = max(values(i), most)
      any_seven = any_seven .or. values(i) == 7
      if (values(i) == 77) found = i
      if (values(i) == 78) place = i
      rim(i) = values(i)
      if (i == n) rim(n + 1) = rim(i)
    end do
    if (total /= n * n .or. most /= n .or. found /= 77 .or. .not. any_seven .or. rim(n + 1) /= n) error stop 6
    if (place /= 78) error stop 13

    next = 0
    ! CHECK: ferry: warning: {{.*}}.f90:[[@LINE+2]]: this 'do concurrent' runs on one thread, as its iterations would race on 'next'
    ! CHECK-NEXT: help: name it in 'local' or 'reduce', or give each iteration elements of its own
    do concurrent (i = 1:n)
      next = next + 1
      places(next) = i
    end do
    if (next /= n .or. sum(places) /= sum(values)) error stop 7

    rows = 0
    do concurrent (i = 1:n, j = 1:4)
      rows(j) = rows(j) + j
    end do
    if (any(rows /= n * [1, 2, 3, 4])) error stop 8
  end subroutine

  subroutine branches(values)
    integer, intent(in) :: values(n)
    integer :: i, j, k, steps(n, 2), total, counts(0:1)
    counts = 0
    steps = -1
    total = 0
    !$omp target data map(steps)
    do concurrent (i = n:1:-1, j = 1:2, i /= 5) reduce(+: counts)
      k = values(i)
      steps(i, j) = 0
      do while (k > 1)
        k = k / 2
        steps(i, j) = steps(i, j) + j
        if (steps(i, j) >= 10) exit
      end do
      select case (i)
      case (1:3)
        cycle
      case (-1)
        error stop 9
      end select
      total = total + 1
      counts(mod(i + j, 2)) = counts(mod(i + j, 2)) + 1
    end do
    !$omp end target data
    if (any(steps(64, :) /= [6, 10]) .or. any(steps(5, :) /= -1) .or. total /= 2 * (n - 4)) error stop 10
    if (any(counts /= n - 4)) error stop 12
  end subroutine

  subroutine own_bounds(work, out)
    real(8) :: work(-4:), out(n)
    integer :: i, k
    do concurrent (i = 1:n) local(work)
      do k = -4, 0
        work(k) = i
        if (k == -3) exit
      end do
      out(i) = work(-3) - 4
    end do
    if (out(10) /= 6) error stop 14
  end subroutine
end module

program concurrent_locality
  use locality
  implicit none
  real(8) :: out(n), workspace(8), expected
  integer :: i, values(n)
  values = [(i, i = 1, n)]
  call scratch(out, 4, workspace(::2))
  do i = 1, n
    expected = (6 + 4 + 2 + 1 + 1 + 1 + 3) * i + 5
    if (out(i) /= merge(-expected, expected, mod(i, 2) == 1)) error stop 11
  end do
  call operators(values)
  call unstated(values)
  call branches(values)
  call own_bounds(workspace, out)
end program
