struct wide {
  long part[4];
};

int main(int count, char **words) {
  struct wide from = {{count}}, to = {{0}};
#pragma omp target map(to: from) map(tofrom: to)
#pragma acc parallel num_gangs(1) copyin(from) copy(to)
  __atomic_load(&from, &to, __ATOMIC_RELAXED);
  return to.part[0] < 0 && words;
}
