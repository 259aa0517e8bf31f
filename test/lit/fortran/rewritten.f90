! Valid directives that flang cannot compile, and that the wrapper rewrites.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
module variants
  implicit none
contains
  pure integer function on_gpu(x)
    integer, intent(in) :: x
    on_gpu = x + 100
  end function

  pure integer function anywhere(x)
    integer, intent(in) :: x
    !$omp declare target
    !$omp declare simd(anywhere) uniform(x)
    !$omp declare variant(on_gpu) match(device={kind(nohost)}, implementation={vendor(llvm)})
    anywhere = x
  end function
end module

program rewritten
  use omp_lib
  use variants
  implicit none
  call last_values(10)
  call comparisons()
  call steps()
  call outer_clauses()
  call concurrent_nests()
  call dependent_loops()
  call chosen_directives(.true.)
  call chosen_directives(.false.)
  call chosen_variants()
contains
  subroutine last_values(n)
    integer :: n, i, j, scalar, pair(2), total
    integer, allocatable :: list(:)
    allocate (list(3))
    scalar = -1
    !$omp target teams distribute parallel do collapse(2) &
    !$omp   lastprivate(scalar, pair, list, j)
    do i = n, 1, -4
      do j = 1, 300, 7
        scalar = i*j; pair = [i, j]
        list(:) = j
        if (j > 5) cycle
        scalar = 0
      end do
    end do
    if (scalar /= 590 .or. any(pair /= [2, 295]) .or. any(list /= 295) .or. j /= 302) error stop 'combined'
    total = 0
    !$omp target teams map(scalar) reduction(-: total)
    !$omp distribute lastprivate(scalar)
    do i = 1, n
      scalar = i*i
      total = total - i
    end do
    !$omp end target teams
    if (scalar /= 100 .or. total /= -55) error stop 'distribute'
    !$omp target teams distribute lastprivate(scalar)
    do i = 1, -n
      scalar = 0
    end do
    if (scalar /= 100) error stop 'no iteration'
    !$omp target teams loop order(concurrent) lastprivate(i)
    do i = 1, n
      if (i < 3) pair(i) = 0
    end do
    if (i /= 11) error stop 'loop'
  end subroutine

  subroutine comparisons()
    integer :: owner, winners, seen, largest(2), i
    real(8) :: least
    logical :: has_won
    owner = 0
    winners = 0
    largest = 0
    least = 1000
    !$omp target teams distribute parallel do map(owner, least) reduction(+: winners) private(seen, has_won)
    do i = 1, 500
      !$omp atomic compare capture acq_rel
      has_won = owner == 0
      if (has_won) then
        owner = i
      else
        seen = owner
      end if
      !$omp end atomic
      if (has_won) winners = winners + 1
      if (.not. has_won .and. seen == 0) error stop 'a failure has seen the expected value'
      !$omp atomic compare
      if (i .lt. least) least = i
      !$omp atomic compare capture
      if (largest(2) < i) then
        largest(2) = i
      end if
      seen = largest(2)
      !$omp end atomic
      if (seen < i) error stop 'the new value'
    end do
    if (winners /= 1 .or. owner == 0 .or. least /= 1 .or. largest(2) /= 500) error stop 'compare'
    !$omp atomic capture compare
    seen = largest(2)
    if (largest(2) == 500) largest(2) = 3
    !$omp end atomic
    if (seen /= 500 .or. largest(2) /= 3) error stop 'the old value'
  end subroutine

  subroutine steps()
    integer :: a(0:9, 6), wanted(0:9, 6)
    if (omp_get_num_devices() == 0) return
    a = 0
    !$omp target data map(to: a)
    a = 1
    !$omp target update to(a(0:9:3, 2), a(8:1:-2, 3:6:3))
    !$omp target
    a = a + 10
    !$omp end target
    !$omp target update from(a(:, 2:6:1))
    !$omp end target data
    wanted = 10
    wanted(:, 1) = 1
    wanted(0:9:3, 2) = 11
    wanted(8:1:-2, 3:6:3) = 11
    if (any(a /= wanted)) error stop 'steps'
  end subroutine

  subroutine outer_clauses()
    integer :: own(2), results(0:1), id
    !$omp parallel num_threads(2) private(own, id) shared(results)
    id = omp_get_thread_num()
    own = id + 1
    !$omp target map(own, results(id:id)) &
    !$omp   map(to: id)
    own = own*10
    results(id) = 5
    !$omp end target
    results(id) = results(id) + sum(own)
    !$omp end parallel
    if (any(results /= [25, 45])) error stop 'outer clauses'
  end subroutine

  subroutine concurrent_nests()
    integer :: sums(50), partial, i, j
    do concurrent(j=1:50) local(partial)
      partial = 0
      do concurrent(i=1:10) reduce(+: partial)
        partial = partial + i*j
      end do
      sums(j) = partial
    end do
    block
      integer :: square
      do concurrent(j=1:50) local(square)
        square = j*j
        sums(j) = sums(j) + square
      end do
    end block
    if (any(sums /= [(55*j + j*j, j=1, 50)])) error stop 'nests'
  end subroutine

  subroutine dependent_loops()
    integer :: pairs, i, j
    pairs = 0
    !$omp target teams distribute parallel do collapse(2) reduction(+: pairs) order(concurrent)
    do j = 1, 40
      do i = j, 40
        pairs = pairs + 1
      end do
    end do
    if (pairs /= 820) error stop 'triangle'
  end subroutine

  subroutine chosen_directives(offloads)
    logical :: offloads, on_host(20)
    integer :: i
    !$omp metadirective when(user={condition(offloads)}: target parallel do map(from: on_host)) otherwise(parallel do)
    do i = 1, 20
      on_host(i) = omp_is_initial_device()
    end do
    if (any(on_host .neqv. (.not. offloads .or. omp_get_num_devices() == 0))) error stop 'a condition'
    !$omp target map(on_host)
    !$omp metadirective when(device={kind(host)}: nothing) when(device={arch("nvptx64")}: teams distribute parallel do)
    do i = 1, 20
      on_host(i) = mod(i, 2) == 0
    end do
    !$omp end target
    if (count(on_host) /= 10) error stop 'a device'
  end subroutine

  subroutine chosen_variants()
    integer :: answer
    !$omp target map(from: answer)
    answer = anywhere(1)
    !$omp end target
    if (anywhere(1) /= 1 .or. answer /= merge(101, 1, omp_get_num_devices() > 0)) error stop 'variant'
  end subroutine
end program
