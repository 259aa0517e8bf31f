! The scalars of an offloaded `do concurrent`: temporaries, one that an iteration sets, reductions, and large ones.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -w -fdo-concurrent-to-openmp=device %s -o %t
! RUN: env LIBOMPTARGET_INFO=16 %run 2>&1 | %check
! CHECK-COUNT-3: ferry: {{.*}}concurrent.f90:{{[0-9]+}}: {{.*}}launching {{.*}}
program concurrent_loops
  implicit none
  call concurrent(3000)
contains
  subroutine concurrent(n)
    integer :: n, i, j, place, square, values(n), grid(30, 20)
    real(8) :: total
    complex(8) :: phase, turned(4)
    total = 1
    place = 0
    square = 0
    do concurrent (i = 1:n)
      square = i * i
      values(i) = square + 1
      if (square == 49) place = i
    end do
    do concurrent (i = 1:30, j = 1:20) reduce(+: total)
      grid(i, j) = i + 100 * j
      total = total + values(j)
    end do
    phase = cmplx(n, 7, 8)
    do concurrent (i = 1:4)
      turned(i) = phase * i
    end do
    if (any(turned /= phase * [1, 2, 3, 4])) error stop 'a scalar of sixteen bytes'
    if (any(values /= [(i * i + 1, i = 1, n)]) .or. place /= 7) error stop 'scalars of do concurrent'
    if (total /= 1 + 30 * sum(values(:20)) .or. grid(29, 3) /= 329) error stop 'reduce'
  end subroutine
end program
