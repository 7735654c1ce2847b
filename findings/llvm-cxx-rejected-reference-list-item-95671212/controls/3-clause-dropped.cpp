// OpenMP: 5.0

static void work1(int &y) {
  #pragma omp for
  for (int i = 0; i < 1; i++)
    y = 7;
}

int main(void) {
  int x;
  #pragma omp target parallel
    work1(x);
}
