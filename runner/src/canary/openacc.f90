program canary
  use openacc, only: acc_device_host, acc_on_device
  implicit none
  integer :: on_host, sent(2)
  on_host = -1
  sent(1) = 1
  sent(2) = 1
  !$acc parallel num_gangs(1) copyout(on_host) copyin(sent)
  on_host = 0
  if (acc_on_device(acc_device_host)) on_host = 1
  sent(1) = 0
  !$acc end parallel
  print '(a,i0,a,i0)', 'RESULT ran_on_host=', on_host, ' separate=', sent(1)
end program canary
