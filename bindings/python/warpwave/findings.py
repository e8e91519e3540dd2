"""The objects of the JSON. Written by declare_findings.py, from the schemas."""

from __future__ import annotations

from ._record import Record


class Advice(Record):
    action: str
    cycles: float
    fma_utilization: float | None
    kind: str
    lines: list[int]
    source: Source | None


class Bound(Record):
    cycles: float
    # A pipe of the model, `dram`, `wave` for a wave's own issue pace, or `recurrence`.
    name: str


class ByMemoryLevel(Record):
    dram: Estimate
    l1: Estimate
    l2: Estimate


class Chain(Record):
    lines: list[int]
    # The most frequent opcode, and how often it occurs in the chain.
    mnemonic: str
    mnemonic_count: int
    # The register of the chain's last link.
    register: str | None


class Chains(Record):
    critical_path: Chain | None
    # The longest chain within one iteration.
    critical_path_cycles: int
    lone_wave_cycles: float
    recurrence: Chain | None
    recurrence_cycles: float
    # The least covered first; at most 10,000.
    waits: list[WaitFacts]
    # Waves that it takes for a pipe, and not latency, to set the pace.
    waves_to_hide_latency: int


class Conflict(Record):
    line: int
    mnemonic: str
    passes: int
    passes_without_conflict: int
    source: Source | None
    # The most different words that a group of lanes needs from one bank.
    ways: int


class DeviceFacts(Record):
    # With its vendor, such as `NVIDIA Hopper`.
    chip: str
    id: str
    memory_gb_per_s: float
    name: str


class Diagnostic(Record):
    code: str
    line: int
    message: str
    severity: str
    # Null where the listing has no source locations.
    source: Source | None


class Estimate(Record):
    cycles: float
    fma_utilization: float | None


class Finding(Record):
    check: str
    line: int
    message: str
    # `pass` for a finding that is waived, accepted or only for information.
    outcome: str
    # What lies behind it, with lines.
    reasons: list[str]
    remedy: dict[str, str] | None
    # What that line was compiled from, where the listing says.
    source: Source | None
    # What a waiver's `accepts` calls it, where one check can find different things.
    subject: str | None
    # The reason that the policy's waiver gives.
    waived: str | None


class Gain(Record):
    # Of register banks, for one wave that runs undisturbed. Negative where the edit brings more.
    conflicts_removed: int
    # For each iteration.
    cycles_saved: float
    kind: str


class Gemm(Record):
    # Whether shared memory is written and read between the same barriers. Null unless the region has all three.
    double_buffers_shared_memory: bool | None
    # Scalar and uniform registers are left out. Null where no vector register is loaded.
    fmas_per_loaded_vector_register: float | None
    # Each element has two accumulators, and each product is four multiply-adds.
    is_complex: bool
    # The tile is a wave's, as with matrix instructions. Otherwise it is each lane's.
    is_per_wave: bool
    # Products added to each element in one iteration.
    k: int
    # The loads of each. Null where the multiply-adds read memory themselves.
    operand_loads: list[Loads | None]
    # For the operand along each side of the tile.
    operand_sources: list[str]
    # The global loads that fill shared memory.
    staging_loads: Loads | None
    # The accumulators as an outer product, the larger side first. A dot product is 1 by 1.
    tile: list[int]


class GlobalMemory(Record):
    # Requested by the wave; null where an instruction does not show its size.
    bytes: int | None
    # What the estimate takes to move to or from DRAM.
    dram_bytes: float
    flops_per_byte: float | None
    loads: int
    # The most that one access touches. Null where none is known to be scattered and some address is not known.
    most_cache_lines: int | None
    # The part of `bytes` that scalar loads stream.
    scalar_bytes: int
    scattered: list[Scattered]
    stores: int
    # The accesses with data that no other block touches.
    streaming_lines: list[int]
    # The accesses whose lanes are an unknown distance apart, as where addresses depend on data. They are charged as
    # coalesced.
    unknown_lines: list[int]
    # The accesses for which that could not be told.
    unknown_sharing_lines: list[int]


class HotRegion(Record):
    bottleneck: str
    # Lower bounds on `cycles`, worked out without simulation; the highest first.
    bounds: list[Bound]
    # Sums to `cycles`.
    budget: dict[str, float]
    by_memory_level: ByMemoryLevel
    chains: Chains
    # Estimated SIMD time, with `waves` waves resident and global loads served from `memory`.
    cycles: float
    first_line: int
    flops: int
    fma_density: float
    fma_instructions: int
    # Null where the model has no peak for the work, or the listing does not show how much it is.
    fma_utilization: float | None
    # Null unless most multiply-adds accumulate products of two loaded operands.
    gemm: Gemm | None
    global_memory: GlobalMemory
    instructions: int
    kind: str
    label: str | None
    last_line: int
    memory: str
    mix: dict[str, int]
    peak_tflops: float | None
    reuse: Reuse
    # Empty unless the waves were simulated each on its own path. The cycles are then those of the whole unit for as
    # much of the main work as one iteration has, whichever role does it.
    roles: list[Role]
    shared_memory: SharedMemory
    # Instructions on branches that the assumed path does not take.
    skipped_instructions: int
    # The source line that most of its instructions come from; null where the listing has no source locations.
    source: Source | None
    spills: Spills
    # The whole device at boost clock, if it ran nothing but this loop.
    tflops: float | None
    waves: float
    # Most FLOPs first. Utilization is for the first.
    work: list[WorkShare]


class KernelReport(Record):
    # The changes that are worth most, the best first. Null unless it was asked for.
    advice: list[Advice] | None
    # The timings that the target's model was compared with; null where it has not been checked against hardware.
    checked_against: str | None
    device: DeviceFacts
    diagnostics: list[Diagnostic]
    file: str
    hot_region: HotRegion
    instructions: int
    line: int
    # Every loop, in code order.
    loops: list[LoopFacts]
    name: str
    occupancy: Occupancy
    # Null where nothing is stored to shared memory.
    race_check: RaceCheck | None
    resources: Resources
    target: str
    # What a GEMM's tricks buy. Null unless advice was asked for.
    tricks: list[Trick] | None
    unknown_instructions: int
    # What sets it apart from others of its name, such as `num_warps=8 num_stages=3` in a Triton cache.
    variant: str | None
    # Over the whole kernel; null where the listing does not show its waits.
    wait_check: WaitCheck | None
    wave_size: int


class KernelVerdict(Record):
    baseline_fma_utilization: float | None
    baseline_microseconds: float | None
    # Null with no baseline.
    change: str | None
    # The one that the figures are for; null for a lost kernel.
    device: str | None
    # For a lost kernel, the baseline.
    file: str
    findings: list[Finding]
    fma_utilization: float | None
    # The first of the hot region.
    line: int
    # Under the worst guess that the verdict needed.
    lowest_fma_utilization: float | None
    # Of the launch that has lost most, or else the first; null where none is given.
    microseconds: float | None
    name: str
    outcome: str
    target: str
    # The share by which the time has risen: that of this launch or, with none, of a large job. Null where the two
    # cannot be compared.
    time_change: float | None
    # As in `analyze`.
    variant: str | None


class LaunchAdvice(Record):
    action: str
    kind: str
    lines: list[int]
    microseconds: float
    source: Source | None


class LaunchLine(Record):
    # In the sectors of global memory that it touches; those that it uses; those that it moves to or from DRAM.
    bytes: float
    # What most of that is spent on.
    cause: str | None
    dram_bytes: float
    # By a wave.
    executions: float
    line: int
    # Its share of the time that waves spend on it, or waiting to issue it.
    microseconds: float
    source: Source | None
    text: str
    used_bytes: float


class LaunchReport(Record):
    # The largest gain first.
    advice: list[LaunchAdvice]
    args: str
    block_size: list[int]
    bottleneck: str
    # For how much of the blocks' time the bottleneck is busy, where it is a pipe or a level of memory.
    bottleneck_load: float | None
    cache: str
    clock_mhz: float
    device: DeviceFacts
    diagnostics: list[Diagnostic]
    dram_gb_per_s: float
    dram_read_bytes: float
    dram_write_bytes: float
    file: str
    # Multiply-add work in active lanes.
    flops: float
    grid: list[int]
    # The lines of the exits of loops whose length depends on data. Each is taken to make one trip.
    guessed_loops: list[int]
    # Given in a launches file.
    label: str | None
    # The range that the time is likely to lie in.
    least_microseconds: float
    # The nearest first.
    levels: list[LevelTraffic]
    line: int
    # Those that take most time, the worst first; for `annotate`, all in the order of the file.
    lines: list[LaunchLine]
    # The kind of work that has most of them, counted for whole waves.
    main_work: WorkShare | None
    measured_microseconds: float | None
    # The mean of many launches in a row.
    microseconds: float
    most_microseconds: float
    name: str
    # For that kind, at boost clock.
    peak_tflops: float | None
    # They add up to `microseconds`.
    phases: list[Phase]
    rounds: Rounds
    # Dynamic, for each block.
    shared_bytes: int
    # Its `n` there.
    size: int | None
    target: str
    tflops: float
    # The timings that predictions for this device were compared with.
    timed_with: str | None
    # As in `analyze`.
    variant: str | None


class LevelTraffic(Record):
    # Asked of it, in whole sectors.
    bytes: float
    # The share of the loaded bytes that go no further.
    hit_rate: float | None
    level: str
    # The share of its sustained bandwidth.
    load: float | None
    # That bandwidth.
    sustained_gb_per_s: float | None


class Loads(Record):
    # The most common width, for each lane or for a scalar load.
    bytes: int
    # Whether they run most of a K step ahead, which takes a second set of registers.
    double_buffers_registers: bool
    # The median of the instructions from a load to the first use of its data. Null for copies that pass no register.
    instructions_ahead: int | None


class LoopFacts(Record):
    # 1 for an outermost loop.
    depth: int
    first_line: int
    flops: int
    fma_instructions: int
    instructions: int
    label: str | None
    last_line: int
    # Known only for inner loops, whose counts weigh in their enclosing loop.
    trips: int | None


class Occupancy(Record):
    block_size: int | None
    block_size_source: str
    # The nearest change that gives more waves.
    gain: OccupancyStep | None
    # The block size or the shared memory is not known, so the real figure may be lower.
    is_upper_bound: bool
    limiter: str
    # The nearest change that gives fewer.
    loss: OccupancyStep | None
    max_waves_per_simd: int
    # The shared memory counted per workgroup: a lower bound where `resources.shared_bytes` is null.
    shared_bytes_counted: int
    waves_per_simd: float


class OccupancyStep(Record):
    # Registers per lane, or bytes per workgroup.
    amount: int
    # Registers or shared memory.
    resource: str
    waves_per_simd: float


class Phase(Record):
    kind: str
    # The first and the last, for code.
    lines: list[int] | None
    microseconds: float


class Problem(Record):
    file: str | None
    line: int | None
    message: str


class RaceCheck(Record):
    # Loads and stores in the listing, without atomics.
    checked_accesses: int
    # The stores to shared memory whose data another wave touches with no barrier between.
    races: int
    unchecked_accesses: int


class Resources(Record):
    # What occupancy goes by.
    allocated_vector_registers: int
    peak_live_line: int
    peak_live_registers: int
    scalar_registers: int
    scratch_bytes: int | None
    # Per workgroup, static and dynamic; null where the kernel uses some and the amount is not known.
    shared_bytes: int | None
    # Loads and stores of per-thread scratch memory, in the whole kernel.
    spills: Spills
    # Per lane, accumulator registers included.
    vector_registers: int
    # False where neither the listing nor an option gives it, and the figure is the highest register named plus 1.
    vector_registers_declared: bool


class Reuse(Record):
    # Registers that carry a sum of products from one iteration to the next.
    accumulators: int
    # Null where the chip has no register banks that can conflict.
    bank_conflicts: int | None
    bank_conflicts_without_cache: int | None
    # Null where the chip has no reuse cache that code controls.
    cache_hits: int | None
    # Multiply-adds per lane for each 32-bit register that a load writes.
    fmas_per_loaded_register: float | None
    # Vector register operands of ALU instructions: what `cache_hits` is a share of.
    operand_reads: int


class Role(Record):
    # What its bulk copies move through the unit's port while its block does one iteration.
    copied_bytes: float
    # The first and last line of the loop that it is in while the hot region runs; null where it is in none.
    lines: list[int] | None
    # By what it does, such as `producer` or `consumer 2`.
    name: str
    # What each lane has asked for with `setmaxnreg`; null where it keeps those of the launch.
    registers: int | None
    runs_hot_region: bool
    # The longest first.
    waits: list[RoleWait]
    # By their places in the block.
    waves: list[int]


class RoleWait(Record):
    awaited: str
    # Where it waits longest.
    line: int
    # The name of the role that comes last.
    role: str
    # Of its time. An estimate.
    share: float


class Rounds(Record):
    blocks: int
    # The blocks over those that fit on the device.
    count: float
    limiter: str
    # The blocks that fit on one, and what limits them.
    resident_blocks: int
    # Such as `SM` or `CU`.
    unit_name: str
    units: int


class Scattered(Record):
    cache_lines: int
    cache_lines_if_dense: int
    line: int
    mnemonic: str
    source: Source | None
    # Its lanes are an unknown argument apart, which is taken to be a long, aligned row.
    stride_is_assumed: bool


class SharedMemory(Record):
    # Requested by the wave; null where an instruction does not show its size.
    bytes: int | None
    conflicts: list[Conflict]
    flops_per_byte: float | None
    loads: int
    stores: int
    # The accesses whose addresses could not be worked out. They are charged no conflict.
    unknown_lines: list[int]
    # 1 is conflict-free. Null where there is no access, or where no conflict was found and some address is not known.
    worst_conflict: int | None


class Source(Record):
    file: str
    line: int


class Spills(Record):
    loads: int
    stores: int


class Trick(Record):
    cycles_without: float
    fma_utilization_without: float | None
    kind: str


class TunedKernel(Record):
    after: Estimate
    before: Estimate
    # In the order in which they were made. Empty where the kernel is left as it is.
    edits: list[Gain]
    # Of the hot loop, in the listing that was given.
    first_line: int
    last_line: int
    name: str
    # Why no edit could be tried.
    refusal: str | None
    target: str


class Tuning(Record):
    file: str
    kernels: list[TunedKernel]
    # From the listing that was given to the tuned one, as a unified diff.
    patch: str
    schema_version: int


class Verdict(Record):
    # What the estimates rest on, in words.
    assumptions: str
    # Those that need attention first.
    kernels: list[KernelVerdict]
    notes: list[str]
    # The worst of all kernels and problems.
    outcome: str
    # What kept the gate from doing its job, apart from single kernels.
    problems: list[Problem]
    schema_version: int


class WaitCheck(Record):
    idle_waits: int
    missing_waits: int
    # The first few of each of the last three kinds, those in the hot region first.
    remarks: list[Diagnostic]
    short_stalls: int
    stale_reuses: int
    strict_waits: int
    # Asynchronous copies to shared memory. Whether their data is waited for is not checked.
    unchecked_copies: int
    unfinished_stores: int


class WaitFacts(Record):
    at_most: int
    cause: str
    # The counter or scoreboard; null where the wait is inferred from a dependence.
    counter: str | None
    covering_cycles: int
    # The wave's own work between the two.
    covering_instructions: int
    # What is left for other waves to hide.
    exposed_cycles: int
    latency: int
    line: int
    producer_line: int
    producer_mnemonic: str
    producer_source: Source | None


class WorkShare(Record):
    data_type: str
    flops: int
    instructions: int
    unit: str
