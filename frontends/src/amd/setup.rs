//! Records which values a kernel's headers ask the launch to provide.

use warpwave_ir::Segment;

/// What a kernel's headers ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setup {
    /// By [`Self::POINTERS`].
    pub has_pointer: [bool; 4],
    pub user_registers: Option<u32>,
    /// In words of the arguments.
    pub preload_length: u32,
    pub preload_offset: u32,
    pub has_block_index: [Option<bool>; 3],
    /// Where the sizes of the launch follow the kernel's own arguments.
    pub hidden_arguments: Option<u32>,
    /// Where the indices of the grid's first thread are among them.
    pub global_offsets: Option<u32>,
}

impl Setup {
    /// In the order of their registers, each with how many it takes and where it points.
    pub const POINTERS: [(&str, u8, Option<Segment>); 4] = [
        ("private_segment_buffer", 4, None),
        ("dispatch_ptr", 2, Some(Segment::Dispatch)),
        ("queue_ptr", 2, None),
        ("kernarg_segment_ptr", 2, Some(Segment::Arguments)),
    ];

    /// Takes in a field of either kind of header.
    pub fn set(&mut self, key: &str, value: u32) {
        let name = ["user_sgpr_", "system_sgpr_", "enable_sgpr_"].iter().find_map(|prefix| key.strip_prefix(prefix));
        match name.unwrap_or(key) {
            "count" | "compute_pgm_rsrc2_user_sgpr" => self.user_registers = Some(value),
            "kernarg_preload_length" => self.preload_length = value.min(32),
            "kernarg_preload_offset" => self.preload_offset = value.min(511),
            "workgroup_id_x" | "compute_pgm_rsrc2_tgid_x_en" => self.has_block_index[0] = Some(value != 0),
            "workgroup_id_y" | "compute_pgm_rsrc2_tgid_y_en" => self.has_block_index[1] = Some(value != 0),
            "workgroup_id_z" | "compute_pgm_rsrc2_tgid_z_en" => self.has_block_index[2] = Some(value != 0),
            name => {
                let own = Self::POINTERS.iter().position(|(own, ..)| *own == name);
                own.into_iter().for_each(|index| self.has_pointer[index] = value != 0);
            }
        }
    }
}
