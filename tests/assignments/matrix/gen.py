"""Write a.txt (M by K) and b.txt (K by N). Usage: gen.py SEED M K N"""

import random
import sys

seed, m, k, n = map(int, sys.argv[1:])
rng = random.Random(seed)
for name, rows, cols in (("a.txt", m, k), ("b.txt", k, n)):
    with open(name, "w") as file:
        print(rows, cols, file=file)
        for _ in range(rows):
            print(*(f"{rng.uniform(-1, 1):.3f}" for _ in range(cols)), file=file)
