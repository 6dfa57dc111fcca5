fn main() -> std::process::ExitCode {
    curiam::entry::main()
}
