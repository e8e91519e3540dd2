//! Names the reasons why a chart cannot be made.

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ChartError {
    #[error("no chart `{name}`; there are {}", super::Chart::ALL.map(|(name, _)| name).join(", "))]
    UnknownChart { name: String },
    #[error("no hot loop has both FLOPs and global accesses of a known size, so there is no point for a roofline")]
    NoRooflinePoint,
    #[error("no launch has both FLOPs and traffic, so there is no point for a roofline")]
    NoLaunchOnRoofline,
    #[error("this chart is of whole launches: give --launches, a policy with launches, or --grid and --args")]
    NoLaunch,
    #[error(
        "no kernel has launches of several sizes: write their grids and arguments in terms of `n`, and give `sizes`"
    )]
    OneSize,
    #[error("no hot loop is a GEMM, so there is no tile")]
    NoGemm,
    #[error("the chart is too large for a PNG")]
    TooLarge,
    /// Boxed, so that the renderer's types are no part of the interface.
    #[error("the chart cannot be made into a PNG: {0}")]
    Renderer(Box<dyn std::error::Error + Send + Sync>),
}
