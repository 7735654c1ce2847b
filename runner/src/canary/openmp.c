#include <omp.h>
#include <stdio.h>

int main(void) {
  int on_host = -1, sent[2] = {1, 1};
#pragma omp target map(from: on_host) map(to: sent)
  {
    on_host = omp_is_initial_device() ? 1 : 0;
    sent[0] = 0;
  }
  printf("RESULT ran_on_host=%d separate=%d\n", on_host, sent[0]);
  return 0;
}
