! `target update` moves only what its named mapper lists, and only in the directions that the mapper allows.
! A component that a mapper or a clause names gets its own type's mapper.
! REQUIRES: flang, gpu
! RUN: %run
program named_mappers
  implicit none
  type grid
    integer, pointer :: weights(:)
  end type
  !$omp declare mapper(grid :: g) map(g%weights)
  type species
    type(grid) :: speeds
    integer :: charge, steps
    integer, pointer :: moments(:)
  end type
  !$omp declare mapper(species :: s) map(s%charge, s%steps, s%moments, s%speeds)
  !$omp declare mapper(results: species :: s) map(s%moments) map(to: s%charge)
  type(species) :: ions
  integer :: other
  allocate (ions%moments(3), ions%speeds%weights(2))
  ions%speeds%weights = 1
  ions%charge = 1
  ions%steps = 1
  ions%moments = 1
  ! Nothing is mapped yet.
  !$omp target update from(mapper(results): ions)
  if (any(ions%moments /= 1)) error stop 1

  !$omp target enter data map(to: ions) map(alloc: other)
  ions%charge = 2
  ions%steps = 2
  ions%moments = 2
  other = 2
  !$omp target update to(mapper(results): ions) to(other)
  !$omp target map(ions, other)
  ions%moments = ions%moments + 10 * ions%charge + 100 * ions%steps + 1000 * other
  ions%charge = 3
  ions%steps = 3
  ions%speeds%weights = ions%speeds%weights + 1
  !$omp end target
  !$omp target update from(present, mapper(results): ions)
  if (any(ions%moments /= 2122) .or. ions%charge /= 2 .or. ions%steps /= 2) error stop 2
  !$omp target exit data map(from: ions) map(release: other)
  if (ions%steps /= 3 .or. any(ions%speeds%weights /= 2)) error stop 3

  !$omp target map(ions%speeds)
  ions%speeds%weights = ions%speeds%weights + 1
  !$omp end target
  if (any(ions%speeds%weights /= 3)) error stop 4
end program
