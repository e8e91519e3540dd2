# The target to assume where a listing shows only its instruction set.
maxwell: sm_52
volta: sm_70
turing: sm_75
ampere: sm_80
hopper: sm_90
blackwell: sm_120
gcn3: gfx803
gcn5: gfx906
cdna1: gfx908
cdna2: gfx90a
cdna3: gfx942
cdna4: gfx950
rdna1: gfx1010
rdna2: gfx1030
rdna3: gfx1100
rdna4: gfx1201
