//! Replays every saved set of hardware timings in `validation/sets`. With `--nocapture` it prints the errors.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// The loop that a row describes: a kernel of a listing, or a body with the authors' loop counter around it.
fn listing(set: &Path, row: &Value) -> String {
    if let Some(file) = row["listing"].as_str() {
        return read(set.join(file));
    }
    let body: String =
        row["body"].as_array().unwrap().iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect();
    let body = body.repeat(row["repeat"].as_u64().unwrap() as usize);
    match row["target"].as_str().unwrap().starts_with("sm_") {
        true => format!(
            "L:\n--:-:-:-:6 IADD32I R3, R3, 0x1;\n--:-:-:Y:f ISETP.LT.AND P0, PT, R3, c[0x0][0x148], PT;\n\
             {body}--:-:-:-:d @P0 BRA L;\n--:-:-:-:5 EXIT;\n"
        ),
        false => format!("L:\ns_add_i32 s0, s0, -1\ns_cmp_lg_u32 s0, 0\n{body}s_cbranch_scc1 L\ns_endpgm\n"),
    }
}

fn relative_error(set: &Path, row: &Value) -> f64 {
    let number = |key: &str| row[key].as_u64().map(|value| value as u32);
    let kernels = try_analyze(&listing(set, row), |options| {
        options.target = row["target"].as_str().map(str::to_owned);
        options.kernels.extend(row["kernel"].as_str().map(str::to_owned));
        (options.settings.waves, options.settings.block_size) = (number("waves"), number("block_size").and_then(block));
    });
    let kernel = &kernels.unwrap()[0];
    assert_eq!(kernel.doubts().count(), 0, "{}: {:?}", row["id"], kernel.diagnostics);
    kernel.hot_region.cycles / row["cycles"].as_f64().unwrap() - 1.0
}

#[test]
fn estimates_are_within_each_sets_limits() {
    let mut sets: Vec<_> =
        std::fs::read_dir(root().join("validation/sets")).unwrap().map(|entry| entry.unwrap().path()).collect();
    sets.sort();
    assert!(!sets.is_empty());
    let mut misses = Vec::new();
    for set in sets {
        let about: Value = serde_json::from_str(&read(set.join("set.json"))).unwrap();
        let mut groups: BTreeMap<String, Vec<(f64, Value)>> = BTreeMap::new();
        for row in read(set.join("timings.jsonl")).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            groups
                .entry(row["group"].as_str().unwrap().into())
                .or_default()
                .push((relative_error(&set, &row), row["id"].clone()));
        }
        let limits = about["mean_error_limits"].as_object().unwrap();
        assert!(limits.keys().all(|group| groups.contains_key(group)), "{set:?} limits a group that it does not have");
        for (group, errors) in groups {
            let mean = errors.iter().map(|(error, _)| error.abs()).sum::<f64>() / errors.len() as f64;
            let (worst, id) = errors.iter().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap();
            let name = set.file_name().unwrap().display();
            let line = format!(
                "{name} {group}: {} loops, mean {:.1}%, worst {:+.1}% ({id})",
                errors.len(),
                100.0 * mean,
                100.0 * worst
            );
            println!("{line}");
            if limits.get(&group).and_then(Value::as_f64).is_some_and(|limit| mean > limit) {
                misses.push(line);
            }
        }
    }
    assert_eq!(misses, [] as [String; 0]);
}
