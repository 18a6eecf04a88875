//! The `talweg` command. Its code is in the library, because the Python package has the command too.

fn main() -> std::process::ExitCode {
    talweg::command::main(std::env::args_os()).into()
}
