//! Makes shared accesses of the generic ones whose pointers lead to shared memory.

use warpwave_ir::{Access, Class, Kernel, Segment, Space, Term};

use super::survey::Survey;
use crate::passes::ControlFlow;

/// The kernel with those accesses changed. `None` where there are none.
pub(crate) fn with_shared_pointers_followed(kernel: &Kernel) -> Option<Kernel> {
    let mut terms = kernel.code.iter().flat_map(|it| &it.computations).flat_map(|it| it.terms);
    kernel.code.iter().find(|it| it.access.is_some_and(|access| access.is_generic))?;
    terms.find(|&term| term == Term::Segment(Segment::Shared))?;
    let mut resolved = None;
    for (id, _) in
        Survey::new(kernel, &ControlFlow::new(kernel), None).is_shared.into_iter().filter(|(_, is_shared)| *is_shared)
    {
        let instruction = &mut resolved.get_or_insert_with(|| kernel.clone())[id];
        instruction.class = if instruction.class == Class::GlobalLoad { Class::SharedLoad } else { Class::SharedStore };
        instruction.access = instruction.access.map(|access| Access { space: Space::Shared, ..access });
    }
    resolved
}
