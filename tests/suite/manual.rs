//! The README, the pages of the manual and `--help`, followed literally.

use std::path::{Path, PathBuf};

use crate::support::*;

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root().join("README.md")]).collect()
}

fn blocks<'t>(page: &'t str, language: &str) -> Vec<&'t str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A folder with the files that the examples speak of.
fn users_folder() -> Scratch {
    let (amd, sass) = (read("examples/sgemm.gfx1100.s"), read("examples/sgemm.sm_86.sass"));
    let scratch = Scratch::new();
    for name in ["gemm.s", "build/sgemm.s", "old.s"] {
        scratch.write(name, &amd);
    }
    for name in ["gemm.sass", "build/sgemm.sass", "a.out"] {
        scratch.write(name, &sass);
    }
    for name in
        ["ladder.yaml", "warpwave.yaml", "sgemm.sm_86.sass", "sgemm.gfx1100.s"].map(|name| format!("examples/{name}"))
    {
        scratch.write(&name, read(&name));
    }
    scratch.write("launches.yaml", blocks(&read("docs/predict.md"), "yaml")[0]);
    scratch.write("new.s", amd.replace("vmcnt(1)", "vmcnt(0)")).write("dump.txt", read("fuzz/seeds/waves/table"));
    scratch
}

#[track_caller]
fn assert_runs(scratch: &Scratch, line: &str) {
    // What a pipe would bring is in a file, and what would be redirected is dropped.
    let command = line.rsplit("| ").next().unwrap().split([' ', '\t']).take_while(|word| !matches!(*word, ">" | "#"));
    let words: Vec<_> =
        command.skip(1).map(|word| if word == "-" { "a.out" } else { word.trim_matches('\'') }).collect();
    let run = scratch.run(&words.join(" "));
    assert_eq!(run.status, 0, "{line}\n{}{}", run.out, run.err);
}

#[test]
fn the_readme_shows_what_its_first_commands_print() {
    let readme = read("README.md");
    let commands = Vec::from_iter(readme.lines().filter_map(|line| line.strip_prefix("cargo run --release -- ")));
    assert_eq!(commands.len(), 2);
    for (arguments, shown) in commands.into_iter().zip(blocks(&readme, "text")) {
        let run = run_in(root(), arguments);
        let is_printed = |line: &str| run.out.lines().any(|own| own == line);
        assert!(shown.lines().all(is_printed), "the README has\n{shown}but the output is\n{}{}", run.out, run.err);
    }
}

#[test]
fn the_example_of_tune_is_what_it_prints() {
    let run = users_folder().run("tune gemm.sass --kernel sgemm_8x8 --block-size 256 -o tuned.sass");
    assert_eq!(run.out, blocks(&read("docs/tuning.md"), "text")[0]);
}

#[test]
fn the_commands_in_the_manual_run() {
    let (scratch, mut count) = (users_folder(), 0);
    for page in pages().into_iter().map(read) {
        let in_tables = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        let in_blocks = blocks(&page, "sh").into_iter().flat_map(str::lines);
        for line in in_tables.chain(in_blocks).filter(|line| line.starts_with("warpwave ")) {
            assert_runs(&scratch, line);
            count += 1;
        }
    }
    assert!(count > 12, "only {count} commands were found");
}

#[test]
fn each_command_has_examples_in_its_help_and_they_run() {
    let scratch = users_folder();
    let overview = scratch.run("--help").out;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|it| *it != "help");
    for command in commands.filter(|name| !name.is_empty()).chain([""]) {
        let help = scratch.run(&format!("{command} --help")).out;
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("`{command}` has no examples"));
        examples.lines().take_while(|line| !line.is_empty()).for_each(|line| assert_runs(&scratch, line.trim()));
    }
    let page = read(scratch.path("man/man1/warpwave-check.1"));
    assert!(page.contains(r"update\-baseline") && page.contains(".SH EXAMPLES\n"), "{page}");
    assert!(scratch.run("completions zsh").out.contains("--min-fma-utilization"));
}

#[test]
fn the_policy_and_the_model_in_the_manual_work() {
    let scratch = users_folder();
    scratch.write("build/sgemm.s", read(corpus("sgemm.gfx942.s")));
    scratch.write("warpwave.yaml", blocks(&read("docs/gate.md"), "yaml")[0]);
    assert_runs(&scratch, "warpwave check --update-baseline");
    assert_runs(&scratch, "warpwave check --output junit=warpwave.xml --output markdown=warpwave.md");
    assert!(read(scratch.path("warpwave-baseline.json")).contains("sgemm_8x8"));

    scratch.write("mine.yaml", blocks(&read("docs/models.md"), "yaml")[0]);
    assert!(scratch.run("models gfx942 --model mine.yaml").out.contains("our pointer chase"));
    scratch.write("devices.yaml", blocks(&read("docs/models.md"), "yaml")[1]);
    assert!(scratch.run("models h100-nvl --model devices.yaml").out.contains("our power cap"));
}

#[test]
fn every_link_leads_somewhere() {
    let anchors_of = |path: &Path| {
        let text = read(path).to_lowercase();
        let headings = text.lines().filter_map(|line| Some(line.strip_prefix('#')?.trim_start_matches('#').trim()));
        headings.map(|it| it.replace(' ', "-").replace(['`', '.', ','], "")).collect::<Vec<_>>()
    };
    for page in pages() {
        for link in read(&page).split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_sound = target.exists() && (anchor.is_empty() || anchors_of(&target).iter().any(|it| it == anchor));
            assert!(is_sound || link.starts_with("https://"), "{}: {link}", page.display());
        }
    }
}
