//! Says what a listing declares of a kernel's arguments.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Where the first of them lies in the memory that holds them. It decides their alignment.
    pub start: u32,
    /// Where the last of them ends.
    pub bytes: Option<u32>,
    /// In order, without those that the runtime adds. Empty where the listing does not show them.
    pub parameters: Vec<Parameter>,
    /// The header is missing that says which registers get the arguments and the indices.
    pub lacks_header: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    pub offset: u32,
    pub bytes: u32,
    pub is_pointer: Option<bool>,
}
