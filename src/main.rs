//! Starts the command line.

fn main() -> std::process::ExitCode {
    warpwave::run_command_line(std::env::args_os().collect()).into()
}
