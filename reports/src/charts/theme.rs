//! Chooses the colours. The series are from Okabe and Ito's colour-blind palette, with two greys and a wine red.

use plotters::style::RGBColor;
use warpwave_findings::{Activity, Cause};
use warpwave_ir::Category;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

impl Theme {
    fn pick(self, light: u32, dark: u32) -> RGBColor {
        rgb(if self == Self::Light { light } else { dark })
    }

    pub(super) fn paper(self) -> RGBColor {
        self.pick(0xffffff, 0x14171c)
    }

    pub(super) fn ink(self) -> RGBColor {
        self.pick(0x1c2128, 0xe8ebef)
    }

    pub(super) fn faint_ink(self) -> RGBColor {
        self.pick(0x59636e, 0x9fa8b3)
    }

    pub(super) fn shade(self) -> RGBColor {
        self.pick(0xfbe9c6, 0x453718)
    }

    pub(super) fn rule(self) -> RGBColor {
        self.pick(0xdfe3e8, 0x30363e)
    }
}

/// Style rules that turn a light chart into a dark one, for a page that holds it.
pub(crate) fn darkening_css() -> String {
    let hex = |RGBColor(red, green, blue)| format!("#{red:02X}{green:02X}{blue:02X}");
    let rules = |role: fn(Theme) -> RGBColor| {
        ["fill", "stroke"]
            .map(|it| format!("svg [{it}=\"{}\"]{{{it}:{}}}", hex(role(Theme::Light)), hex(role(Theme::Dark))))
    };
    [Theme::paper, Theme::ink, Theme::faint_ink, Theme::rule, Theme::shade].map(rules).concat().concat()
}

const fn rgb(hex: u32) -> RGBColor {
    RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub(super) const BLUE: RGBColor = rgb(0x0072b2);
pub(super) const SKY: RGBColor = rgb(0x56b4e9);
const ORANGE: RGBColor = rgb(0xe69f00);
pub(super) const GREEN: RGBColor = rgb(0x009e73);
pub(super) const VERMILION: RGBColor = rgb(0xd55e00);
const PURPLE: RGBColor = rgb(0xcc79a7);
const YELLOW: RGBColor = rgb(0xf0e442);
const WINE: RGBColor = rgb(0x9a2a62);
const DARK_GREY: RGBColor = rgb(0x666666);
pub(super) const LIGHT_GREY: RGBColor = rgb(0xbbbbbb);

pub(super) fn of_cause(cause: Cause) -> RGBColor {
    match cause {
        Cause::FmaAtPeak => BLUE,
        Cause::FmaBelowPeak => SKY,
        Cause::OtherWork => ORANGE,
        Cause::BankConflicts => WINE,
        Cause::Dependences => YELLOW,
        Cause::SharedMemory => GREEN,
        Cause::GlobalMemory => VERMILION,
        Cause::ConstantMemory => PURPLE,
        Cause::Barriers => DARK_GREY,
        _ => LIGHT_GREY,
    }
}

/// A class has the colour of the cycles that it tends to cost.
pub(super) fn of_category(category: Category) -> RGBColor {
    match category {
        Category::Fma => BLUE,
        Category::OtherFloat => SKY,
        Category::Integer => ORANGE,
        Category::Scalar => YELLOW,
        Category::SharedMemory => GREEN,
        Category::GlobalMemory => VERMILION,
        Category::ConstantMemory => PURPLE,
        Category::Control => DARK_GREY,
        Category::Wait => LIGHT_GREY,
        _ => WINE,
    }
}

pub(super) fn of_bank(bank: u32) -> RGBColor {
    [SKY, YELLOW, GREEN, PURPLE][bank as usize % 4]
}

pub(super) fn of_activity(activity: Activity, theme: Theme) -> RGBColor {
    match activity {
        Activity::Fma => BLUE,
        Activity::OtherWork => ORANGE,
        Activity::Stall(cause) => of_cause(cause),
        _ => theme.rule(),
    }
}

/// Black or white, whichever reads better on the colour.
pub(super) fn ink_on(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let brightness = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    rgb(if brightness > 135.0 { 0x111111 } else { 0xfefefe })
}
