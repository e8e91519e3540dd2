#!/usr/bin/env python3
"""Ranks the configs of both sweeps, with no GPU. Usage: rank.py [DEVICE...]"""

import sys

import sweeps

from warpwave.triton import rank

for device in sys.argv[1:] or sweeps.DEVICES:
    for sweep in (sweeps.of_matmul(), sweeps.of_attention()):
        print(f"\n{sweep.name} on {device}\n")
        print(rank(sweep.kernel, sweep.configs, sweep.grid, sweep.args, device=device))
