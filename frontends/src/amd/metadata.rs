//! Reads kernel headers: `.amd_kernel_code_t`, `.amdhsa_kernel` and the YAML metadata.

use std::collections::HashMap;

use warpwave_ir::{BlockShape, Declared, Parameter};

use super::expression;
use super::setup::Setup;

/// All that a kernel's headers say.
#[derive(Clone, Default)]
pub(super) struct Headers {
    pub declared: Declared,
    pub setup: Setup,
}

/// The pairs of scalar registers that an assembler adds to the count in a header, from the last down.
pub(super) struct Reserves([bool; 3]);

impl Reserves {
    const KEYS: [&str; 3] = ["reserve_vcc", "reserve_xnack_mask", "reserve_flat_scratch"];

    /// As they are unless the header says otherwise.
    pub fn new(has_replay: bool) -> Self {
        Self([true, has_replay, true])
    }

    fn set(&mut self, key: &str, is_reserved: bool) {
        self.0.iter_mut().zip(Self::KEYS).filter(|(_, own)| *own == key).for_each(|(flag, _)| *flag = is_reserved);
    }

    fn registers(&self) -> u32 {
        self.0.iter().rposition(|&is_reserved| is_reserved).map_or(0, |last| 2 * (last as u32 + 1))
    }
}

/// Takes in one `.amdhsa_` directive, or one field of an `.amd_kernel_code_t`.
pub(super) fn header_field(Headers { declared, setup }: &mut Headers, reserves: &mut Reserves, key: &str, text: &str) {
    let Some(value) = number(text) else { return };
    match key.strip_prefix(".amdhsa_").unwrap_or(key) {
        "next_free_vgpr" => declared.allocated_vector_registers = Some(value),
        "accum_offset" => declared.first_accumulator = Some(value),
        "workitem_vgpr_count" => declared.vector_registers = Some(value).filter(|&count| count > 0),
        "granulated_workitem_vgpr_count" | "compute_pgm_rsrc1_vgprs" => {
            declared.allocated_vector_registers = Some(value.saturating_add(1).saturating_mul(4));
        }
        "next_free_sgpr" => {
            declared.scalar_registers = Some(value);
            declared.allocated_scalar_registers = Some(value.saturating_add(reserves.registers()));
        }
        key @ ("reserve_vcc" | "reserve_xnack_mask" | "reserve_flat_scratch") => {
            reserves.set(key, value != 0);
            declared.allocated_scalar_registers =
                declared.scalar_registers.map(|it| it.saturating_add(reserves.registers()));
        }
        "wavefront_sgpr_count" => declared.scalar_registers = Some(value),
        "group_segment_fixed_size" | "workgroup_group_segment_byte_size" => declared.shared_bytes = Some(value),
        "private_segment_fixed_size" | "workitem_private_segment_byte_size" => declared.scratch_bytes = Some(value),
        "wavefront_size32" => declared.wave_size = Some(if value == 1 { 32 } else { 64 }),
        "wavefront_size" => declared.wave_size = Some(if value == 5 { 32 } else { 64 }),
        "system_vgpr_workitem_id" | "enable_vgpr_workitem_id" | "compute_pgm_rsrc2_tidig_comp_cnt" => {
            declared.axes = Some(value.min(2) + 1);
        }
        "workgroup_processor_mode" | "enable_wgp_mode" => declared.half_unit = value == 0,
        key if key.contains("float_")
            || ["ieee_mode", "dx10_clamp", "fp16_overflow"].iter().any(|it| key.ends_with(it)) =>
        {
            declared.float_modes.insert(key.into(), value);
        }
        key => setup.set(key, value),
    }
}

/// Takes in one `key(value)` of a driver's dump.
pub(super) fn driver_field(declared: &mut Declared, key: &str, text: &str) -> Option<()> {
    let value = number(text)?;
    match key {
        "vgpr_count" => declared.vector_registers = Some(value),
        "sgpr_count" => declared.scalar_registers = Some(value),
        "wave_size" => declared.wave_size = matches!(value, 32 | 64).then_some(value),
        _ => {}
    }
    Some(())
}

/// Reads the metadata line by line. Mail archives squeeze its indentation, which a YAML parser would need.
#[derive(Default)]
pub(super) struct Metadata {
    fields: HashMap<String, String>,
    /// The block shape, while its items are being read.
    shape: Option<Vec<u32>>,
    block_shape: Option<BlockShape>,
    /// Those of the latest argument.
    offset: Option<u32>,
    size: Option<u32>,
    parameters: Vec<Parameter>,
    hidden_arguments: Option<u32>,
    global_offsets: Option<u32>,
}

const KERNEL_KEYS: [&str; 11] = [
    ".symbol",
    ".agpr_count",
    ".vgpr_count",
    ".sgpr_count",
    ".group_segment_fixed_size",
    ".private_segment_fixed_size",
    ".max_flat_workgroup_size",
    ".wavefront_size",
    ".reqd_workgroup_size",
    ".workgroup_processor_mode",
    ".args",
];

impl Metadata {
    pub fn line(&mut self, text: &str, kernels: &mut HashMap<String, Headers>) {
        let (item, starts_item) = text.strip_prefix('-').map_or((text, false), |item| (item.trim_ascii(), true));
        if let Some(shape) = &mut self.shape {
            match number(item) {
                Some(size) => return shape.push(size),
                None => self.close_shape(),
            }
        }
        match item.split_once(':').map(|(key, value)| (key, value.trim_ascii())) {
            Some((".offset", offset)) => self.offset = number(offset),
            Some((".size", size)) => self.size = number(size),
            Some((".value_kind", "hidden_block_count_x")) => self.hidden_arguments = self.offset,
            Some((".value_kind", "hidden_global_offset_x")) => self.global_offsets = self.offset,
            Some((".value_kind", kind)) if !kind.starts_with("hidden_") => {
                let is_pointer = Some(kind == "global_buffer");
                let place = self.offset.zip(self.size);
                self.parameters.extend(place.map(|(offset, bytes)| Parameter { offset, bytes, is_pointer }));
            }
            _ => {}
        }
        let Some((key, value)) = item.split_once(':').filter(|(key, _)| KERNEL_KEYS.contains(key)) else { return };
        if starts_item || self.fields.contains_key(key) {
            self.finish(kernels);
        }
        self.fields.insert(key.into(), value.trim_matches([' ', '\t', '\'', '"']).into());
        if key == ".reqd_workgroup_size" {
            self.shape = Some(value.split(['[', ',', ']']).filter_map(number).collect());
        }
    }

    fn close_shape(&mut self) {
        self.block_shape = self.shape.take().and_then(|sizes| BlockShape::new(&sizes)).or(self.block_shape);
    }

    pub fn finish(&mut self, kernels: &mut HashMap<String, Headers>) {
        self.close_shape();
        let (fields, block_shape) = (std::mem::take(&mut self.fields), self.block_shape.take());
        let (hidden_arguments, global_offsets) = (self.hidden_arguments.take(), self.global_offsets.take());
        let parameters = std::mem::take(&mut self.parameters);
        let Some(symbol) = fields.get(".symbol") else { return };
        let Headers { declared, setup } =
            kernels.entry(symbol.strip_suffix(".kd").unwrap_or(symbol).into()).or_default();
        let field = |key: &str| number(fields.get(key)?);
        declared.vector_registers = field(".vgpr_count").or(declared.vector_registers);
        declared.scalar_registers = field(".sgpr_count").max(declared.scalar_registers);
        declared.shared_bytes = declared.shared_bytes.or(field(".group_segment_fixed_size"));
        declared.scratch_bytes = declared.scratch_bytes.or(field(".private_segment_fixed_size"));
        declared.wave_size = declared.wave_size.or(field(".wavefront_size").filter(|size| matches!(size, 32 | 64)));
        declared.half_unit |= field(".workgroup_processor_mode") == Some(0);
        declared.max_block_size = field(".max_flat_workgroup_size");
        declared.block_shape = block_shape;
        declared.signature.parameters = parameters;
        (setup.hidden_arguments, setup.global_offsets) = (hidden_arguments, global_offsets);
    }
}

pub(super) fn number(text: &str) -> Option<u32> {
    expression::constant(text)?.try_into().ok()
}
