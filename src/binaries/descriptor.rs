//! Writes an AMD kernel descriptor as the header that assembly has. LLVM's `AMDGPUUsage` gives its layout.

use std::fmt::Write;
use std::ops::RangeInclusive;

/// The processors, by their numbers in the ELF flags, whose accumulator registers follow the vector registers.
const UNIFIED_FILE: [u32; 6] = [0x3f, 0x40, 0x4b, 0x4c, 0x4f, 0x5f];
/// gfx1250 and gfx1251, which have a larger granule and one more bit for the count of user registers.
const GFX125: [u32; 2] = [0x49, 0x5a];
/// gfx12 has no IEEE mode or DX10 clamp, and chips before gfx9 no mode for FP16's overflow.
const GFX12: [u32; 5] = [0x48, 0x49, 0x4e, 0x59, 0x5a];
const BEFORE_GFX9: [RangeInclusive<u32>; 2] = [0x20..=0x2b, 0x3a..=0x3c];
/// Each list is in the order of its bits.
const FLOAT_MODES: [&str; 4] = ["round_mode_32", "round_mode_16_64", "denorm_mode_32", "denorm_mode_16_64"];
const USER_REGISTERS: [&str; 4] = ["private_segment_buffer", "dispatch_ptr", "queue_ptr", "kernarg_segment_ptr"];

pub fn header(kernel: &str, descriptor: &[u8; 64], elf_flags: u32) -> String {
    let [.., resources3, resources1, resources2, properties, _] = descriptor.as_chunks().0[..] else {
        unreachable!("a descriptor has 16 words")
    };
    let bits = |word: [u8; 4], first: u32, count: u32| u32::from_le_bytes(word) >> first & ((1 << count) - 1);
    let is_unified = UNIFIED_FILE.contains(&(elf_flags & 0xff));
    let is_gfx125 = GFX125.contains(&(elf_flags & 0xff));
    let granule = match () {
        _ if is_gfx125 => 16,
        _ if is_unified || bits(properties, 10, 1) == 1 => 8,
        _ => 4,
    };
    let mut text = format!(".amdhsa_kernel {kernel}\n");
    let mut field = |name: &str, value: u32| _ = writeln!(text, ".amdhsa_{name} {value}");
    field("next_free_vgpr", (bits(resources1, 0, 6) + 1) * granule);
    if is_unified {
        field("accum_offset", (bits(resources3, 0, 6) + 1) * 4);
    }
    for (name, bit) in USER_REGISTERS.into_iter().zip(0..) {
        field(&format!("user_sgpr_{name}"), bits(properties, bit, 1));
    }
    field("user_sgpr_count", bits(resources2, 1, if is_gfx125 { 6 } else { 5 }));
    field("user_sgpr_kernarg_preload_length", bits(properties, 16, 7));
    field("user_sgpr_kernarg_preload_offset", bits(properties, 23, 9));
    for (axis, bit) in ['x', 'y', 'z'].into_iter().zip(7..) {
        field(&format!("system_sgpr_workgroup_id_{axis}"), bits(resources2, bit, 1));
    }
    field("system_vgpr_workitem_id", bits(resources2, 11, 2));
    for (name, bit) in FLOAT_MODES.into_iter().zip((12..).step_by(2)) {
        field(&format!("float_{name}"), bits(resources1, bit, 2));
    }
    if !GFX12.contains(&(elf_flags & 0xff)) {
        field("dx10_clamp", bits(resources1, 21, 1));
        field("ieee_mode", bits(resources1, 23, 1));
    }
    if !BEFORE_GFX9.iter().any(|numbers| numbers.contains(&(elf_flags & 0xff))) {
        field("fp16_overflow", bits(resources1, 26, 1));
    }
    text + ".end_amdhsa_kernel\n"
}
