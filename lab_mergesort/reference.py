"""The right answers, from serial code that shares nothing with the lab's programs."""


def classic_values(count: int, seed: int = 1) -> list[int]:
    """rand() % 99999 + 1, with glibc's rand(): r[i] = r[i - 3] + r[i - 31]. The seed is < 2**31."""
    state = [seed or 1]
    for _ in range(30):
        state.append(state[-1] * 16807 % (2**31 - 1))
    state += state[:3]
    for _ in range(310 + count):
        state.append((state[-3] + state[-31]) % 2**32)
    return [(value >> 1) % 99999 + 1 for value in state[344:]]
