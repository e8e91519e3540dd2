# What the words in a `source` stand for.
assumed: No source; a plausible value.
recalled: From memory of vendor documents or published measurements; not checked against them.
derived: Worked out from the sources named with it.
fitted: Chosen to match the timings named with it.
ptxas: Read from the code that CUDA 12.9's ptxas emits. It shows what the compiler believes, not what silicon does.
MX: NervanaSystems/maxas (MaxAsGrammar.pm, MaxAs.pm).
MC: Scott Gray, maxas wiki, "Control Codes".
MS: Scott Gray, maxas wiki, "SGEMM".
RB: cloudcores/CuAssembler, TestData/microbench/RegBank (an sm_50 GPU).
HU: Huerta et al., "Dissecting and Modeling the Architecture of Modern GPU Cores", MICRO 2025.
JV: Jia et al., "Dissecting the NVIDIA Volta GPU Architecture via Microbenchmarking", arXiv 1804.06826.
NAK: Mesa, src/nouveau/compiler/nak (instruction latencies supplied by NVIDIA).
PG: NVIDIA, CUDA C Programming Guide and Best Practices Guide, throughput tables.
NC: NVIDIA, Nsight Compute Profiling Guide, "Pipelines".
OC: NVIDIA, cuda_occupancy.h of CUDA 12.9, and NVIDIA/cccl arch_traits.h.
GB: RRZE-HPC/gpu-benches.
CS: ahmadsharif1/cuda_study (H100 SXM5).
GAS: daadaada/gas, examples/benchmark/L1-i-cache.
SM: code.hitori.moe, "CUDA shared memory access mechanism with vectorized instructions".
SJ: sjfeng1999/gpu-arch-microbenchmark (RTX 2070).
WP: NVIDIA, the A100 and H100 architecture whitepapers, peak tables.
DS: NVIDIA's Blackwell data sheets, as tabulated in Verda's article on the GB300 NVL72.
QR: ademeure/QuickRunCUDA, b300_clean (a B300).
CP: krrishnarraj/clpeak, results.
CC: 'Chips and Cheese, "Blackwell: Nvidia''s Massive GPU" (read second-hand).'
SA: SemiAnalysisAI/microbench-blackwell (a B200).
CUT: NVIDIA/cutlass, include/cute/arch (descriptors and tensor memory of sm_100).
FX: ProjectPhysX/FluidX3D, device table.
MESA: Mesa, src/amd/common/ac_gpu_info.c.
TRAP: llvm/llvm-project pull request 201342 and ROCm/rocm-systems pull request 10618 (under HSA).
ISA: AMD's instruction set guides and CDNA whitepapers.
PROF: ROCm/rocprofiler-compute, pipeline descriptions.
SPEC: ROCm/ROCm, GPU hardware specifications.
CALC: ROCm/amd_matrix_instruction_calculator.
LLVM: llvm-project, llvm/lib/Target/AMDGPU (version 22).
PR: llvm/llvm-project pull requests 233721 and 239095 (thread traces on MI308X and MI350X).
ACO: Mesa, src/amd/compiler/aco_statistics.cpp (a compiler's estimates).
CLRX: CLRX/CLRX-mirror, doc/GcnTimings.md.
ASM: carlushuang/gcnasm (MI50, MI308X).
PYHIP: tingqli/pyhip (gfx942).
GLUON: ROCm/gfx950-gluon-tutorials.
SHARK: nod-ai/amd-shark-ai, AMDGPU kernel optimization guide and LDS measurements.
HALO: hisamiii/yet-another-halo-engine (gfx1151).
SEB: seb-v/fp32_sgemm_amd (gfx1100).
VEGA: fsword73/HIP-Performance-Optmization-on-VEGA64.
MT4G: caps-tum/mt4g, sample results.
EMU: '"RDNA3 ISA Timing Reference for Cycle-Accurate Emulator" (public notes; low confidence).'
