//! Turns SVG into PNG with a built-in font, so that the bytes are the same on every machine.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb};

use super::ChartError;

/// Twice the size stays sharp on dense screens and in print.
const SCALE: f32 = 2.0;

/// The picture of a chart, with twice its pixels each way.
pub fn png(svg: &str) -> Result<Vec<u8>, ChartError> {
    let fonts = usvg::FontdbResolver::new(|| {
        let mut database = fontdb::Database::new();
        [dejavu::sans::regular(), dejavu::sans::bold()]
            .into_iter()
            .for_each(|font| database.load_font_data(font.to_vec()));
        database
    });
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
        .map_err(|error| ChartError::Renderer(error.into()))?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|length| (length * SCALE) as u32);
    let mut pixmap = Pixmap::new(width, height).ok_or(ChartError::TooLarge)?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixmap.as_mut());
    pixmap.encode_png().map_err(|error| ChartError::Renderer(error.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::charts::ChartOptions;
    use crate::charts::canvas::Page;

    /// With no matching font, resvg succeeds and draws no text.
    #[test]
    fn text_leaves_ink() {
        let page = Page { title: "Title".into(), legend: Vec::new(), caption: String::new(), plot_height: 10.0 };
        let picture = Pixmap::decode_png(&png(&page.draw(&ChartOptions::default(), |_, _| {})).unwrap()).unwrap();
        assert!(picture.pixels().iter().filter(|pixel| pixel.red() < 128).count() > 200);
    }
}
