#pragma once

// One task: the number of primes below `limit`. A larger limit takes much longer.
inline long count_primes(long limit) {
  long count = 0;
  for (long n = 2; n < limit; n++) {
    long d = 2;
    while (d * d <= n && n % d != 0) d++;
    count += d * d > n;
  }
  return count;
}
