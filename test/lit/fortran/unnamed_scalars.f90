! A scalar that no clause names is firstprivate, unless `defaultmap` says otherwise. A string is mapped.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
module procedures
  implicit none
contains
  subroutine mark(text)
    !$omp declare target
    character(len=*) :: text
    text(2:2) = '!'
  end subroutine

  subroutine change(assigned, passed, copied, constant)
    character(len=*) :: assigned, passed, copied, constant
    !$omp target firstprivate(copied)
    copied(1:1) = constant(12:12)
    assigned(11:12) = copied(1:2)
    call mark(passed)
    !$omp end target
  end subroutine

  subroutine add_if_present(total, term, old)
    integer :: total
    integer, optional :: term, old
    !$omp target map(total) map(from: old)
    if (present(old)) old = total
    total = total + 1
    if (present(term)) total = total + term
    !$omp end target
  end subroutine
end module

program unnamed_scalars
  use procedures
  implicit none
  character(len=12) :: assigned, passed, copied
  character(len=2) :: short
  integer :: number, seen(3), round
  integer, volatile :: shared
  complex(8) :: phase

  assigned = 'abcdefghijkl'; passed = assigned; copied = assigned; short = 'no'
  call change(assigned, passed, copied, 'constant text')
  !$omp target
  short = 'ok'
  !$omp end target
  ! CHECK: strings: abcdefghijxb a!cdefghijkl abcdefghijkl ok
  print '(a, 4(1x, a))', 'strings:', assigned, passed, copied, short

  !$omp target firstprivate(short)
  assigned = short // short
  short = 'no'
  !$omp end target
  ! CHECK-NEXT: firstprivate: okok ok
  print '(a, 2(1x, a))', 'firstprivate:', trim(assigned), short

  ! The first round runs on the host. In the second, the variables are mapped already.
  do round = 1, 2
    number = 0; shared = 2; phase = 0
    !$omp target data map(to: number, phase) if(round == 2)
    number = 1; phase = (3, 4)
    !$omp target map(from: seen) if(round == 2)
    number = number + 10; shared = shared + 10; phase = phase + (0, 10)
    seen = [number, shared, nint(phase%im)]
    !$omp end target
    !$omp end target data
    ! CHECK-NEXT: copies: 11 12 14 1 2 4
    print '(a, 6(1x, i0))', 'copies:', seen, number, shared, nint(phase%im)
  end do
  ! CHECK-NEXT: copies: 11 12 14 1 2 4

  !$omp target data map(to: number)
  number = 0
  !$omp target map(from: seen) defaultmap(to: scalar)
  seen = [number, nint(phase%re), nint(phase%im)]
  !$omp end target
  !$omp end target data
  ! CHECK-NEXT: defaultmap: 1 3 4
  print '(a, 3(1x, i0))', 'defaultmap:', seen

  call add_if_present(number)
  call add_if_present(number, 20, seen(1))
  ! CHECK-NEXT: optional: 22 1
  print '(a, 2(1x, i0))', 'optional:', number, seen(1)
end program
