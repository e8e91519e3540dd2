//! Writes the verdict as JUnit XML, with one test case for each kernel.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use warpwave_findings::demangled;
use warpwave_gate::{Outcome, Verdict};

use super::wording::sentence;

pub fn junit(verdict: &Verdict) -> String {
    let unsuccessful = |kind, message: &str, description: String| {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(message).set_description(description);
        status
    };
    let (mut suite, mut seen) = (TestSuite::new("warpwave"), HashMap::new());
    for kernel in &verdict.kernels {
        let worst =
            kernel.findings.iter().find(|finding| finding.outcome == kernel.outcome).map_or("", |it| &it.message);
        let all = kernel.findings.iter().map(sentence).collect::<Vec<_>>().join("\n");
        let status = match kernel.outcome {
            Outcome::Fail => unsuccessful(NonSuccessKind::Failure, worst, all.clone()),
            Outcome::CannotTell => unsuccessful(NonSuccessKind::Error, worst, all.clone()),
            Outcome::Pass => TestCaseStatus::success(),
            Outcome::Unchecked => TestCaseStatus::skipped(),
        };
        // GitLab keeps only the first case of a name.
        let name = demangled(&kernel.name);
        let count = *seen.entry((name.clone(), &kernel.target)).and_modify(|count| *count += 1).or_insert(1);
        let mut case = TestCase::new(if count == 1 { name } else { format!("{name} #{count}") }, status);
        case.set_classname(&*kernel.target).extra.insert("file".into(), kernel.file.as_str().into());
        if kernel.outcome == Outcome::Pass && !all.is_empty() {
            case.set_system_out(all);
        }
        suite.add_test_case(case);
    }
    for problem in &verdict.problems {
        suite.add_test_case(TestCase::new(
            problem.to_string(),
            unsuccessful(NonSuccessKind::Error, &problem.message, problem.to_string()),
        ));
    }
    let mut report = Report::new("warpwave");
    report.add_test_suite(suite);
    report.to_string().expect("memory takes any write")
}
