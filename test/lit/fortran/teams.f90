! Teams with parallel regions in them, schedules, data clauses and the constructs that order threads.
! REQUIRES: flang, gpu
! RUN: %run
program teams
  use omp_lib
  implicit none
  call inner_regions(7, 300)
  call tiles(40, 25)
  call schedules(203)
  call last_values(777)
  call private_arrays(5)
  call ordering(150)
  call bounds(-5, 30, 4)
contains
  subroutine expect(holds, what)
    logical :: holds
    character(*) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine inner_regions(rows, n)
    integer :: rows, n, i, j, sums(rows), widths(rows), own, total
    total = 0
    !$omp target teams distribute private(own) reduction(+: total) thread_limit(96) map(from: sums, widths)
    do j = 1, rows
      own = j
      !$omp parallel do reduction(+: own)
      do i = 1, n
        own = own + i
        if (i == 1) widths(j) = omp_get_num_threads()
      end do
      sums(j) = own
      total = total + own
    end do
    call expect(all(sums == [(j + n * (n + 1) / 2, j = 1, rows)]) .and. total == sum(sums), 'inner reduction')
    call expect(all(widths == 96), 'team size')
  end subroutine

  subroutine tiles(n, m)
    integer :: n, m, a(n, m), b(m, n), tile(8, 8), i, j, x, y
    a = reshape([(i, i = 1, n * m)], [n, m])
    !$omp target teams distribute collapse(2) private(tile) map(to: a) map(from: b)
    do y = 0, m - 1, 8
      do x = 0, n - 1, 8
        !$omp parallel
        !$omp do collapse(2)
        do j = 1, min(8, m - y)
          do i = 1, min(8, n - x)
            tile(i, j) = a(x + i, y + j)
          end do
        end do
        !$omp do collapse(2)
        do i = 1, min(8, n - x)
          do j = 1, min(8, m - y)
            b(y + j, x + i) = tile(i, j)
          end do
        end do
        !$omp end parallel
      end do
    end do
    call expect(all(b == transpose(a)), 'tiles')
  end subroutine

  subroutine schedules(n)
    integer :: n, i, owner(0:n - 1), team(0:n - 1), visits(n)
    !$omp target teams distribute parallel do num_teams(3) num_threads(4) dist_schedule(static, 10) schedule(static, 2)
    do i = 0, n - 1
      team(i) = omp_get_team_num()
      owner(i) = omp_get_thread_num()
    end do
    call expect(all(team == [(mod(i / 10, 3), i = 0, n - 1)]), 'dist_schedule')
    call expect(all(owner == [(mod(mod(i, 10) / 2, 4), i = 0, n - 1)]), 'static chunks')
    visits = 0
    !$omp target parallel num_threads(37)
    !$omp do schedule(static)
    do i = 0, n - 1
      owner(i) = omp_get_thread_num()
    end do
    !$omp do schedule(dynamic, 3)
    do i = n, 1, -1
      visits(i) = visits(i) + 1
    end do
    !$omp do schedule(guided)
    do i = 1, n - 1000
      visits(i) = 100
    end do
    !$omp sections
    visits(1) = visits(1) + 10
    !$omp section
    visits(2) = visits(2) + 20
    !$omp end sections
    !$omp end target parallel
    call expect(all(owner(1:) >= owner(:n - 2)) .and. owner(n - 1) == 36, 'static blocks')
    call expect(all(visits(:2) == [11, 21]) .and. all(visits(3:) == 1), 'dynamic and sections')
  end subroutine

  subroutine last_values(n)
    integer :: n, i, last, stepped, seen(n)
    stepped = 5
    !$omp target parallel do lastprivate(last) map(from: last)
    do i = 1, n
      last = 2 * i
    end do
    !$omp target map(stepped)
    !$omp parallel do linear(stepped: 3)
    do i = 1, n
      seen(i) = stepped
      stepped = stepped + 3
    end do
    !$omp end target
    call expect(last == 2 * n, 'lastprivate')
    call expect(stepped == 5 + 3 * n .and. all(seen == [(2 + 3 * i, i = 1, n)]), 'linear')
  end subroutine

  subroutine private_arrays(n)
    integer :: n, i, fixed(3), automatic(n), results(200)
    integer, allocatable :: scratch(:)
    fixed = [1, 2, 3]
    automatic = 10
    allocate (scratch(n))
    !$omp target teams distribute parallel do firstprivate(fixed, automatic) private(scratch)
    do i = 1, 200
      scratch = automatic + i
      results(i) = sum(scratch) + sum(fixed)
    end do
    call expect(all(results == [(n * (10 + i) + 6, i = 1, 200)]), 'private arrays')
    !$omp target firstprivate(fixed, automatic) private(scratch)
    scratch = 2
    fixed = fixed + 1
    automatic(n) = 0
    results(1) = sum(scratch) + sum(fixed) + sum(automatic)
    !$omp end target
    call expect(results(1) == 2 * n + 9 + 10 * (n - 1) .and. fixed(1) == 1 .and. automatic(n) == 10, 'private on target')
  end subroutine

  subroutine ordering(n)
    integer :: n, i, journal(n), used, total
    used = 0
    total = 0
    !$omp target parallel do ordered schedule(dynamic, 2) num_threads(45) map(used)
    do i = 1, n
      !$omp ordered
      used = used + 1
      journal(used) = i
      !$omp end ordered
    end do
    !$omp target teams distribute parallel do map(total)
    do i = 1, n
      !$omp critical (adding)
      total = total + i
      !$omp end critical (adding)
    end do
    call expect(all(journal == [(i, i = 1, n)]), 'ordered')
    call expect(total == n * (n + 1) / 2, 'critical')
  end subroutine

  subroutine bounds(first, last, step)
    integer :: first, last, step, i, wanted, total
    integer(1) :: small
    integer(8) :: large
    wanted = 0
    total = 0
    do i = last, first, -step
      wanted = wanted + 201 * 3 * i
    end do
    !$omp target teams distribute parallel do simd collapse(3) reduction(+: total)
    do i = last, first, -step
      do small = -100_1, 100_1
        do large = huge(large) - 7, huge(large) - 1, 3
          total = total + i + small
        end do
      end do
    end do
    !$omp target teams loop reduction(+: total)
    do i = last, first
      total = total + 1000
    end do
    call expect(total == wanted, 'bounds')
  end subroutine
end program
