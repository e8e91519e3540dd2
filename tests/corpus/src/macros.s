// The assembler's own language, in the ways that generated and hand-written GEMMs use it. Needs UNROLL.
.include "tile.inc"
.set vgprSums, 16
.equiv vgprA, vgprSums + rows * columns + 2
vgprB = vgprA + 4              ; an assignment
# The shift binds tighter than the sum.
sgprCount = 2 << 1 + 1
/* A comment that spans lines:
   v_mov_b32 v0, v0 */

.macro product row:req, column, first=vgprSums
  v_fmac_f32 v[\first + \row * columns + \column], v[vgprA+\row], v[vgprB + (\column)]
.endm

.macro tile
  .set .Lrow, 0
  .rept rows
    .irp column, 0, 1
      product .Lrow \column
    .endr
    .Lrow = .Lrow + 1
  .endr
.endm

.macro fetch width, to, offset, rest:vararg
  .ifc \width,wide
    ds_read_b128 v[\to:\to+3], v1 offset:\offset * 16 \rest
    .exitm
  .endif
  ds_read_b\width\() v[\to : \to + \width / 32 - 1], v1 offset:0+(\offset)
.endm

.macro pause count
  .if \count > 0
    s_nop \count - 1
    pause "(\count - 1)"
  .endif
.endm

.macro skip_if_zero register
  s_cmp_eq_u32 \register, 0
  s_cbranch_scc1 .Lskip\@
  s_mov_b32 \register, ~0 >> 60 & 0xf
.Lskip\@:
.endm

k:
  .irpc digit, 235
    v_mov_b32 v\digit, \digit * -010 % 7
  .endr
  skip_if_zero s[sgprCount]
  skip_if_zero s6
1:
  step = 0
  .rept UNROLL
    fetch wide, vgprA, step
    fetch 64, offset=256 + 8 * step, to=vgprB
    s_waitcnt lgkmcnt(step & 0)
    .if step % 2 == 0 && !(UNROLL == 1)
      s_setprio 1
    .elseif step == 3 || UNROLL < 2
      pause 2
    .else
      s_barrier
    .endif
    tile
    step = step + 1
  .endr
  .ifndef missing
    s_sub_u32 s[sgprCount], s[sgprCount], 0b11 ^ 2
  .endif
  .ifdef missing
    .error "not reached"
  .endif
  s_cbranch_scc1 1f
  s_branch 1b
1:
.purgem pause
  s_endpgm
