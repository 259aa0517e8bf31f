! Kernels make, assign and destroy whole values that have allocatable components or default values.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc %s -o %t
! RUN: env LIBOMPTARGET_HEAP_SIZE=8388608 %run
module values
  implicit none
  type :: field
    character(3) :: name = 'rho'
    real(8), allocatable :: data(:)
  end type
  type :: state
    integer :: steps(2) = [4, 5]
    type(field) :: fixed(0:1)
    type(field), allocatable :: extra(:)
  end type
  type :: link
    integer :: value = 0
    type(link), allocatable :: next
  end type
contains
  function scaled(original, factor)
    !$omp declare target
    type(field), intent(in) :: original
    integer, intent(in) :: factor
    type(field) :: scaled
    scaled = original
    scaled%data = factor*scaled%data
  end function

  subroutine reset(whole)
    !$omp declare target
    type(state), intent(out) :: whole
  end subroutine
end module

program whole_values
  use values
  implicit none
  type(state) :: old, new
  type(field) :: work
  real(8) :: sums(40)
  logical :: facts(6)
  integer :: i
  old%steps = 9
  old%fixed(0)%data = [1, 2]
  old%extra = [field('u', [3d0]), field('v', [4d0, 5d0])]
  new = old
  new%steps = 0
  new%fixed(0)%data = 0
  new%extra(2)%data = 0
  !$omp target map(to: old) map(new)
  new = old
  !$omp end target
  if (any(new%steps /= 9) .or. any(new%fixed(0)%data /= [1, 2]) .or. any(new%extra(2)%data /= [4, 5])) error stop 'mapped'

  allocate (work%data(2))
  !$omp target teams distribute parallel do private(work) map(to: old) map(from: sums)
  do i = 1, 40
    work%data(:) = i
    sums(i) = sum(work%data)
    work = scaled(old%extra(2), i)
    sums(i) = sums(i) + sum(work%data)
  end do
  if (any(sums /= [(11*i, i=1, 40)])) error stop 'private'

  !$omp target map(to: old) map(from: facts)
  block
    type(state) :: several(3)
    type(state), allocatable :: grown(:)
    type(link), allocatable :: list
    integer :: round
    facts(1) = all(several(3)%steps == [4, 5]) .and. several(2)%fixed(1)%name == 'rho' .and. .not. allocated(several(2)%extra)
    several = old
    several(1)%extra(1)%data = 7
    several(2:3) = several(1:2)
    facts(2) = several(2)%extra(1)%data(1) == 7 .and. several(3)%extra(1)%data(1) == 3
    call reset(several(1))
    facts(3) = several(1)%steps(1) == 4 .and. .not. allocated(several(1)%fixed(0)%data)
    allocate (grown(-1:0), source=old)
    facts(4) = lbound(grown, 1) == -1 .and. grown(0)%extra(2)%name == 'v'
    allocate (list)
    allocate (list%next)
    allocate (list%next%next, source=link(3))
    list = list%next
    call move_alloc(list%next, list)
    facts(5) = list%value == 3 .and. .not. allocated(list%next)
    ! The heap would run out if a component were not freed.
    do round = 1, 100
      deallocate (grown)
      allocate (grown(2))
      allocate (grown(2)%extra(1))
      allocate (grown(2)%extra(1)%data(30000))
    end do
    facts(6) = grown(2)%extra(1)%name == 'rho'
  end block
  if (.not. all(facts)) print *, facts
  if (.not. all(facts)) error stop 'of the kernel'
end program
