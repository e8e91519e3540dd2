"""Two Triton kernels for the examples: a matrix product, and attention."""

import triton
import triton.language as tl


@triton.jit
def matmul(
    A: tl.tensor, B: tl.tensor, C: tl.tensor, M: tl.tensor, N: tl.tensor, K: tl.tensor,
    BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
) -> None:  # fmt: skip
    # Tiles go down groups of 8 rows, so that blocks which run together share their operands in L2.
    tile, per_group = tl.program_id(0), 8 * tl.cdiv(N, BN)
    first = tile // per_group * 8
    height = min(tl.cdiv(M, BM) - first, 8)
    rows = (first + tile % per_group % height) * BM + tl.arange(0, BM)
    columns, ks = tile % per_group // height * BN + tl.arange(0, BN), tl.arange(0, BK)
    a, b = A + rows[:, None] * K + ks[None, :], B + ks[:, None] * N + columns[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        total = tl.dot(tl.load(a, ks[None, :] < K - k, 0.0), tl.load(b, ks[:, None] < K - k, 0.0), total)
        a += BK
        b += BK * N
    inside = (rows[:, None] < M) & (columns[None, :] < N)
    tl.store(C + rows[:, None] * N + columns[None, :], total.to(C.dtype.element_ty), inside)


@triton.jit
def attention(
    Q: tl.tensor, K: tl.tensor, V: tl.tensor, Out: tl.tensor, length: tl.tensor, scale: tl.tensor,
    D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr,
) -> None:  # fmt: skip
    head, keys, ds = tl.program_id(1) * length * D, tl.arange(0, BN), tl.arange(0, D)
    own = head + (tl.program_id(0) * BM + tl.arange(0, BM))[:, None] * D + ds[None, :]
    q = tl.load(Q + own)
    most, weight = tl.full((BM,), -1e30, tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, length, BN):
        at = head + (start + keys[:, None]) * D + ds[None, :]
        score = tl.dot(q, tl.load(K + at).T) * (scale * 1.44269504)
        new = tl.maximum(most, tl.max(score, 1))
        p, fade = tl.exp2(score - new[:, None]), tl.exp2(most - new)
        total = tl.dot(p.to(tl.float16), tl.load(V + at), total * fade[:, None])
        most, weight = new, weight * fade + tl.sum(p, 1)
    tl.store(Out + own, (total / weight[:, None]).to(tl.float16))
