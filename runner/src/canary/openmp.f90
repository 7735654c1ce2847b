program canary
  use omp_lib, only: omp_is_initial_device
  implicit none
  integer :: on_host, sent(2)
  on_host = -1
  sent(1) = 1
  sent(2) = 1
  !$omp target map(from: on_host) map(to: sent)
  on_host = 0
  if (omp_is_initial_device()) on_host = 1
  sent(1) = 0
  !$omp end target
  print '(a,i0,a,i0)', 'RESULT ran_on_host=', on_host, ' separate=', sent(1)
end program canary
