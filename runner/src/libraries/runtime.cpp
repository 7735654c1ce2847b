int main() {
  int value = 0;
#pragma omp target map(tofrom: value)
#pragma acc parallel num_gangs(1) copy(value)
  {
    int *held = new int(value + 1);
    value = *held;
    delete held;
  }
  return value != 1;
}
