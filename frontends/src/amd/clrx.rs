//! The headers of CLRX's assembler and disassembler.

use warpwave_ir::{BlockShape, Declared};

use super::metadata::number;

/// The target for a chip's name, as `.gpu` or LLVM's `-mcpu` has it.
pub(crate) fn target(device: &str) -> Option<String> {
    let device = device.trim_matches('"').to_ascii_lowercase();
    let target = match device.as_str() {
        "tahiti" => "gfx600",
        "pitcairn" | "capeverde" | "verde" => "gfx601",
        "oland" | "hainan" => "gfx602",
        "spectre" | "spooky" | "kaveri" => "gfx700",
        "hawaii" => "gfx701",
        "kalindi" | "kabini" | "mullins" => "gfx703",
        "bonaire" => "gfx704",
        "carrizo" => "gfx801",
        "iceland" | "tonga" => "gfx802",
        "fiji" | "ellesmere" | "baffin" | "polaris10" | "polaris11" | "polaris12" | "polaris22" | "gfx804" => "gfx803",
        "tongapro" => "gfx805",
        "stoney" => "gfx810",
        // An odd number is the chip before it, with XNACK.
        "vega10" | "gfx901" => "gfx900",
        "raven" | "gfx903" => "gfx902",
        "vega12" | "gfx905" => "gfx904",
        "vega20" | "gfx907" => "gfx906",
        other => other,
    };
    (!target.is_empty()).then(|| target.into())
}

/// Takes in one directive of a kernel's `.config` or `.hsaconfig`.
pub(super) fn setting(declared: &mut Declared, directive: &str, arguments: &str) {
    let value = number(arguments);
    match directive {
        ".vgprsnum" | ".workitem_vgpr_count" => declared.vector_registers = declared.vector_registers.max(value),
        ".sgprsnum" | ".wavefront_sgpr_count" => declared.scalar_registers = declared.scalar_registers.max(value),
        ".localsize" | ".hwlocal" | ".workgroup_group_segment_size" => declared.shared_bytes = value,
        ".scratchbuffer" | ".workitem_private_segment_size" => declared.scratch_bytes = value,
        ".cws" | ".reqd_work_group_size" => {
            declared.block_shape = BlockShape::new(&Vec::from_iter(arguments.split(',').map_while(number)));
        }
        ".dims" => {
            declared.axes = arguments
                .rsplit(',')
                .next()
                .and_then(|axes| "xyz".rfind(|it| axes.contains(it)))
                .map(|last| last as u32 + 1)
        }
        ".use_wave32" => declared.wave_size = Some(32),
        _ => {}
    }
}
