#!/usr/bin/env python3
"""Three callers spend 70, 20 and 10% of the time in a leaf."""
UNIT = 1_000_000


def leaf(count):
    total = 0
    for i in range(count):
        total ^= i


def large():
    leaf(7 * UNIT)


def medium():
    leaf(2 * UNIT)


def small():
    leaf(UNIT)


large()
medium()
small()
