fn main() -> std::process::ExitCode {
    inkcheck::main()
}
