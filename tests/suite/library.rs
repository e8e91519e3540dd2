//! Does the commands' work through the library, with no program.

use std::sync::mpsc;

use warpwave::charts::{Chart, ChartOptions, png};
use warpwave::gate::Outcome;
use warpwave::render::{self, CheckFormat, Format};
use warpwave::{CheckOptions, FileError, Options, Order, PlotInputs, Session, SessionError};

use crate::support::*;

fn build() -> Scratch {
    let scratch = Scratch::new();
    let kernel = |name, count| whole_kernel(name, &products(count), &["next_free_vgpr 32"]);
    scratch.write("build/a.s", kernel("short", 8)).write("build/b.s", kernel("long", 64));
    scratch
}

#[test]
fn a_comparison_is_the_programs_own() {
    let (scratch, (sender, progress)) = (build(), mpsc::channel());
    scratch.write("build/notes.txt", "No code here.");
    let mut session = Session::with_progress(move |done| sender.send(done).unwrap());
    let mut batch = session.analyze(&[scratch.path("build")], Options::default()).unwrap();
    Order::Cycles.sort(&mut batch.kernels, false);
    let printed = scratch.run("compare build --sort cycles --format markdown").out;
    assert_eq!(render::compare(&batch.kernels, Format::Markdown), printed);
    assert!(batch.faults.is_empty() && session.notes[0].contains("notes.txt"));
    assert_eq!(progress.try_iter().last(), Some(1.0));
}

#[test]
fn a_baseline_is_made_and_then_held() {
    let (scratch, mut check) = (build(), CheckOptions::default());
    check.baseline = Some(scratch.path("base.json"));
    let run = |check: &CheckOptions| Session::new().check(&[scratch.path("build")], Options::default(), check);
    let verdict = run(&check);
    assert!(verdict.outcome == Outcome::CannotTell && verdict.problems[0].message.ends_with("--update-baseline"));
    check.update_baseline = true;
    assert_eq!(run(&check).outcome, Outcome::Pass);
    check.update_baseline = false;
    std::fs::remove_file(scratch.path("build/b.s")).unwrap();
    assert!(render::verdict(&run(&check), CheckFormat::Table).contains("Failed: 1 failed"));
}

#[test]
fn pictures_and_diffs_need_every_input() {
    let (scratch, style, mut session) = (build(), ChartOptions::default(), Session::new());
    let [a, b, missing] = ["build/a.s", "build/b.s", "missing.s"].map(|name| scratch.path(name));
    let drawing =
        session.plot(&PlotInputs::of_paths(&[a.clone(), b.clone()]), Options::default(), Chart::Mix, &style).unwrap();
    assert!(drawing.csv.contains("long") && png(&drawing.svg).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(session.diff(&a, &b, Options::default(), false).unwrap().instructions.added, 56);
    assert!(matches!(session.diff(&a, &missing, Options::default(), false), Err(SessionError::Unreadable(_))));
    assert!(matches!(
        session.report(&PlotInputs::of_paths(&[a, missing]), Options::default(), &style),
        Err(SessionError::Unreadable(_))
    ));
}

#[test]
fn each_session_guards_its_own_files() {
    let scratch = build();
    for _ in 0..2 {
        let mut session = Session::new();
        let page = session
            .report(&PlotInputs::of_paths(&[scratch.path("build/a.s")]), Options::default(), &ChartOptions::default())
            .unwrap();
        let write = |name| session.write(&scratch.path(name), page.as_bytes());
        write("page.html").unwrap();
        assert!(matches!(write("page.html"), Err(FileError::InUse { .. })));
        assert!(matches!(write("build/a.s"), Err(FileError::InUse { .. })));
        assert!(matches!(write("build/b.s"), Err(FileError::Protected { .. })));
    }
}
