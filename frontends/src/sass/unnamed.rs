//! Gives a text to the instructions that `cuobjdump` prints as two bare machine words, with no address and no text.

/// Turing has `F2FP` of two registers, but the disassembler names it only from Ampere on.
const PACK_HALVES: [u64; 2] = [0x723e, 0xff];
/// The bits of its registers, and of the control code.
const FREE_BITS: [u64; 2] = [0xff_ffff << 16, !0 << 41];

/// The words themselves, where the opcode is not known.
pub(super) fn text(words: [u64; 2]) -> String {
    if [0, 1].map(|index| words[index] & !FREE_BITS[index]) != PACK_HALVES {
        return format!("0x{:016x}{:016x}", words[1], words[0]);
    }
    let [_, _, result, first, second, ..] =
        words[0].to_le_bytes().map(|it| if it == 255 { "RZ".into() } else { format!("R{it}") });
    format!("F2FP.PACK_AB {result}, {first}, {second}")
}
