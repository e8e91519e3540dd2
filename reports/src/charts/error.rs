//! Names the reasons why a chart cannot be made.

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ChartError {
    #[error("no chart `{name}`")]
    UnknownChart { name: String },
    #[error("{reason}")]
    NothingToDraw { reason: String },
    #[error("the chart is too large for a PNG")]
    TooLarge,
    /// Boxed, so that the renderer's types are no part of the interface.
    #[error("the chart cannot be made into a PNG: {0}")]
    Renderer(Box<dyn std::error::Error + Send + Sync>),
}
