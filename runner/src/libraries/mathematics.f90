program smoke
  implicit none
  real(8) :: x
  x = command_argument_count()
  !$omp target map(tofrom: x)
  !$acc parallel num_gangs(1) copy(x)
  x = cos(x)
  !$omp end target
  !$acc end parallel
  print *, x
end program smoke
