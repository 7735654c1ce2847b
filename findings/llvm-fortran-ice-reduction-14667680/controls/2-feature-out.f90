! OpenMP: 5.0
program main
  implicit none
  integer :: x, i
  !$omp declare reduction(my_plus: integer: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  x = 6
  !$omp target simd map(tofrom: x) reduction(my_plus: x)
  do i = 1, 1
  end do
end program
