"""Talweg's random numbers (src/core/random.rs), so that a peer can be given the same data, weights and batches."""

import math

MASK = (1 << 64) - 1


def mix(value: int) -> int:
    z = (value + 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
    return z ^ (z >> 31)


def unit_interval(bits: int) -> float:
    return ((bits >> 12) + 0.5) / (1 << 52)


class Stream:
    def __init__(self, seed: int, purpose: str, *numbers: int) -> None:
        identity = 0
        for word in [*purpose.encode(), *numbers]:
            identity = mix(identity) ^ word
        self.key = mix(mix(seed) ^ identity)
        self.drawn = 0

    def bits(self) -> int:
        self.drawn += 1
        return mix(self.key ^ self.drawn)

    def uniform(self) -> float:
        return unit_interval(self.bits())

    def normal(self) -> float:
        bits = self.bits()
        return math.sqrt(-2 * math.log(unit_interval(bits))) * math.cos(math.tau * unit_interval(mix(bits)))

    def normals(self, rows: int, columns: int) -> list[list[float]]:
        return [[self.normal() for _ in range(columns)] for _ in range(rows)]


def noise(inputs: int) -> list[list[float]]:
    """The rows of the sample `noise-8` or `noise-16`, each with its target last. Every fifth is a test row."""
    return Stream(0, "noise data").normals(inputs * (inputs + 1) * 5 // 4, inputs + 1)
