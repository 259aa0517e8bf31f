! A string that no clause names comes back, by whatever way the region has changed it.
! REQUIRES: flang, gpu
! RUN: %run
program changed_strings
  implicit none
  type holder
    character(4), pointer :: text
  end type
  character(4), target :: aliased, held
  character(4) :: associated_with, passed, unchanged
  logical :: is_same
  aliased = 'old'
  held = 'old'
  associated_with = 'old'
  passed = 'old'
  unchanged = 'old'
  !$omp target map(from: is_same)
  block
    character(4), pointer :: alias
    type(holder) :: box
    alias => aliased
    alias = 'one'
    box%text => held
    box%text = 'two'
    associate (other => associated_with(2:3))
      other = 'ne'
    end associate
    call overwrite(passed)
    is_same = unchanged == 'old'
  end block
  !$omp end target
  if (aliased /= 'one' .or. held /= 'two') error stop 1
  if (associated_with /= 'one' .or. passed /= 'four') error stop 2
  if (.not. is_same) error stop 3
contains
  subroutine overwrite(text)
    !$omp declare target
    character(4) :: text
    text = 'four'
  end subroutine
end program
