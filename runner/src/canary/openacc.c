#include <openacc.h>
#include <stdio.h>

int main(void) {
  int on_host = -1, sent[2] = {1, 1};
#pragma acc parallel num_gangs(1) copyout(on_host) copyin(sent)
  {
    on_host = acc_on_device(acc_device_host) ? 1 : 0;
    sent[0] = 0;
  }
  printf("RESULT ran_on_host=%d separate=%d\n", on_host, sent[0]);
  return 0;
}
