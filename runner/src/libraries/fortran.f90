program smoke
  implicit none
  integer :: n
  n = command_argument_count()
  !$omp target map(tofrom: n)
  !$acc parallel num_gangs(1) copy(n)
  if (n > 9) stop 1
  !$omp end target
  !$acc end parallel
end program smoke
