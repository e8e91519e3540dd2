//! Writes an AMD kernel descriptor as the header that assembly has. LLVM's `AMDGPUUsage` gives its layout.

use std::fmt::Write;

/// The processors, by their numbers in the ELF flags, whose accumulator registers follow the vector registers.
const UNIFIED_FILE: [u32; 6] = [0x3f, 0x40, 0x4b, 0x4c, 0x4f, 0x5f];
/// gfx1250 and gfx1251, which have a larger granule and one more bit for the count of user registers.
const GFX125: [u32; 2] = [0x49, 0x5a];
/// In the order of their bits.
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
    text + ".end_amdhsa_kernel\n"
}
