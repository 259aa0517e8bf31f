! What OpenMP says of variables that no clause names, and of a false `if`.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
program implicit_rules
  use omp_lib
  implicit none
  character :: letter
  character(len=26) :: text
  integer :: counts(50), i, j, n, ends(3), round

  letter = 'a'
  text = 'abcdefghijklmnopqrstuvwxyz'
  !$omp target map(letter, text)
  letter = text(26:26)
  text(20:22) = '---'
  !$omp end target
  ! CHECK: strings: z abcdefghijklmnopqrs---wxyz
  print '(a, 2(1x, a))', 'strings:', letter, text

  ! CHECK-NEXT: constants: 6 101
  call read_constants([1, 2, 3], 'constant text, longer than a pointer')

  n = 50
  !$omp target map(from: ends)
  !$omp loop
  do i = 1, n
    counts(i) = 0
  end do
  ends(1) = i
  !$omp loop
  do j = n, 1, -7
    counts(j) = 0
  end do
  ends(2) = j
  !$omp loop
  do i = n + 5, n
    counts(i) = 0
  end do
  ends(3) = i
  !$omp end target
  ! CHECK-NEXT: counters: 51 -6 55
  print '(a, 3(1x, i0))', 'counters:', ends

  do round = 1, 2
    counts = 0
    !$omp target teams distribute parallel do if(round == 2) num_threads(4)
    do i = 1, n
      counts(i) = counts(i) + omp_get_num_threads()
    end do
    ! CHECK-NEXT: threads: 1 1
    print '(a, 2(1x, i0))', 'threads:', minval(counts), maxval(counts)
  end do
  ! CHECK-NEXT: threads: 4 4

contains
  subroutine read_constants(values, words)
    integer, intent(in) :: values(3)
    character(len=36), intent(in) :: words
    integer :: total, code
    !$omp target map(from: total, code)
    total = sum(values)
    code = iachar(words(35:35))
    !$omp end target
    print '(a, 2(1x, i0))', 'constants:', total, code
  end subroutine
end program
