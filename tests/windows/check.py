"""Uses the Windows build under Wine, and holds what it says against the Linux build.

`.ci/checks/windows` puts inkcheck.exe on Wine's PATH, and names the Linux build in INKCHECK
and PowerShell in PWSH.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]
LINUX = [os.environ["INKCHECK"]]
WINDOWS = ["wine", "inkcheck.exe"]
ENV = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
ENV |= {"INKCHECK_COMPILER": "builtin", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
ENV["POWERSHELL_UPDATECHECK"] = "Off"
FORMATS = ["human", "json", "github", "sarif", "junit", "markdown", "html", "lcov", "csv"]
STORY = "Mon récit/main.ink"

Done = subprocess.CompletedProcess[str]


def on_drive(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class OnWindows(unittest.TestCase):
    maxDiff = 2000

    def setUp(self) -> None:
        self.here = Path(self.enterContext(tempfile.TemporaryDirectory()), "game")
        shutil.copytree(CHECKOUT / "examples", self.here / "examples")
        (self.here / ".git").mkdir()
        self.write(STORY, "INCLUDE acts/one.ink\r\n-> one\r\n")
        self.write("Mon récit/acts/one.ink", "VAR n = 0\r\n== one\r\nÉté {1 / n}\r\n-> END\r\n")

    def write(self, name: str, text: str) -> None:
        (self.here / name).parent.mkdir(parents=True, exist_ok=True)
        (self.here / name).write_bytes(text.encode())

    def call(self, program: list[str], *args: str, cwd: str = ".") -> Done:
        return subprocess.run(
            [*program, *args], cwd=self.here / cwd, env=ENV, input="",
            capture_output=True, encoding="utf-8", timeout=120,
        )  # fmt: skip

    def cmd(self, line: str) -> Done:
        self.write("typed.bat", f"@{line}\r\n@exit /b %errorlevel%\r\n")
        return self.call(["wine", "cmd", "/c", "typed.bat"])

    def assert_as_on_linux(self, *args: str, code: int) -> None:
        linux = self.call(LINUX, *(arg.replace("\\", "/") for arg in args))
        windows = self.call(WINDOWS, *args)
        self.assertEqual((windows.returncode, linux.returncode), (code, code), windows.stderr)
        self.assertEqual(windows.stdout, linux.stdout)
        # Each system has its own words for its errors.
        said = [re.sub(r"[^:]*\(os error \d+\)", "", done.stderr) for done in (windows, linux)]
        self.assertEqual(*said)

    def test_the_readme_examples_run_in_cmd(self) -> None:
        readme = (CHECKOUT / "README.md").read_text("utf-8")
        examples = re.findall(r"^    (inkcheck .*?)(?: +# (.*))?$", readme, re.M)
        self.assertGreater(len(examples), 5)
        shown = readme.split("```text")[1].split("```")[0]
        self.assertEqual(self.cmd(examples[0][0]).stdout.strip(), shown.strip())
        for command, comment in examples:
            with self.subTest(command):
                done = self.cmd(command)
                self.assertEqual(done.returncode, int("exits with 1" in comment), done.stderr)

    def test_every_format_is_as_on_linux(self) -> None:
        for name in FORMATS:
            with self.subTest(name):
                stories = ["examples\\lighthouse.ink", "examples\\ferry", STORY.replace("/", "\\")]
                self.assert_as_on_linux(*stories, "--format", name, code=1)

    def test_a_long_search_on_several_threads_is_as_on_linux(self) -> None:
        self.assert_as_on_linux("examples", "--json", "--max-states", "100000", code=1)

    def test_the_other_commands_and_their_errors_are_as_on_linux(self) -> None:
        self.assert_as_on_linux("why", "Mon récit\\main.ink", "acts\\one.ink:3", "--json", code=0)
        self.assert_as_on_linux("compile", "examples\\ferry\\", "--json", code=0)
        self.assert_as_on_linux("play", ".\\examples", code=2)
        self.assert_as_on_linux("examples\\missing.ink", code=2)
        self.assert_as_on_linux("examples\\ferry", "--html", "no\\such\\r.html", code=2)
        self.assert_as_on_linux("examples\\ferry", "--baseline", "no\\such.json", code=2)
        self.write("Mon récit/inkcheck.toml", "strikt = true")
        self.assert_as_on_linux("Mon récit\\main.ink", code=2)

    def test_patterns_are_expanded(self) -> None:
        self.assert_as_on_linux("examples\\l*.ink", "--json", code=1)
        done = self.call(WINDOWS, on_drive(self.here / "examples/light*.ink"), "--format", "github")
        self.assertIn("file=examples/lighthouse.ink,", done.stdout, done.stderr)

    def test_any_spelling_of_a_path_gives_the_file_in_the_repository(self) -> None:
        whole = on_drive(self.here / STORY)
        for path in [whole, whole.lower(), "\\\\?\\" + whole, "examples\\..\\" + STORY]:
            with self.subTest(path):
                done = self.call(WINDOWS, path, "--format", "github")
                self.assertIn("::error file=Mon récit/acts/one.ink,line=3,", done.stdout)

    def test_a_story_outside_the_repository_has_a_plain_path(self) -> None:
        (self.here / "other/.git").mkdir(parents=True)
        for name in FORMATS:
            with self.subTest(name):
                story = on_drive(self.here / STORY)
                done = self.call(WINDOWS, story, "--format", name, cwd="other")
                self.assertEqual(done.returncode, 1)
                self.assertNotRegex(done.stdout, r"//(\?|%3F)/|\\\?\\|\\+game")
                if name == "sarif":
                    self.assertIn(f'"file:///Z:{self.here}/Mon%20r%C3%A9cit/acts/', done.stdout)

    def test_a_baseline_serves_on_the_other_system(self) -> None:
        (self.here / "examples/night-market.ink").unlink()
        for writer, reader in [(WINDOWS, LINUX), (LINUX, WINDOWS)]:
            self.call(writer, ".", "--output", "json=known.json")
            done = self.call(reader, ".", "--strict", "--baseline", "known.json")
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_config_takes_backslashes(self) -> None:
        self.write("inkcheck.toml", r"stories = ['examples\light*.ink', 'Mon récit\main.ink']")
        self.assert_as_on_linux("--json", code=1)

    def test_a_story_is_not_overwritten_under_another_spelling(self) -> None:
        self.write("a.ink", "INCLUDE part.txt\n")
        self.write("part.txt", "Hello.\n")
        for name in ["PART.TXT", "part.txt.", on_drive(self.here / "part.txt")]:
            with self.subTest(name):
                self.assertEqual(self.call(WINDOWS, "a.ink", "--html", name).returncode, 2)
                self.assertEqual((self.here / "part.txt").read_text(), "Hello.\n")

    def powershell(self, line: str, passing: str) -> Done:
        """PowerShell for Linux. `Legacy` passes arguments as Windows PowerShell 5.1 does."""
        script = f"$PSNativeCommandArgumentPassing = '{passing}'\n& '{LINUX[0]}' {line}\n"
        self.write("typed.ps1", script)
        return self.call([os.environ["PWSH"], "-NoProfile", "-NonInteractive", "typed.ps1"])

    def test_the_printed_inputs_replay_in_each_shell(self) -> None:
        name = "R&D > \"100%\" %PATH% $HOME `n (O'Hara)! ^|\\"
        self.write("inkcheck.toml", f"[game.externals]\nname = [{json.dumps(name)}]")
        draws = "RANDOM(1, 2) + RANDOM(1, 2) - 4"
        self.write("a.ink", f"EXTERNAL name()\nVAR n = 0\n~ n = name()\n{{1 / ({draws})}} {{n}}\n")
        report = self.call(WINDOWS, "a.ink", "--all").stdout
        line = "play a.ink --json " + re.findall(r'repro: .*(--inputs ".*")', report)[0]
        for shell, done in {
            "cmd": self.cmd(f"inkcheck {line}"),
            "PowerShell 5": self.powershell(line, "Legacy"),
            "PowerShell 7": self.powershell(line, "Standard"),
            "sh": self.call(["sh", "-c", f'"$0" {line}', *LINUX]),
        }.items():
            with self.subTest(shell):
                self.assertIn("division by zero", done.stdout, done.stderr)
                self.assertEqual(json.loads(done.stdout)["variables"]["n"], name)

    def test_inputs_come_from_a_file_in_powershell(self) -> None:
        (self.here / "path.json").write_text("[0, 0]", "utf-16")
        done = self.powershell('play examples/lighthouse.ink --inputs "@path.json"', "Legacy")
        self.assertIn("The beam sweeps the bay.", done.stdout, done.stderr)

    def test_quotes_that_the_shell_took_are_explained(self) -> None:
        done = self.cmd("inkcheck play examples\\ferry --inputs '[{\"random\":1}]'")
        self.assertIn('--inputs "[0,', done.stderr)
        self.write("My game/a.ink", "Hello.\n")
        done = self.cmd('inkcheck "My game\\" --strict')
        self.assertIn("leave out the `\\`", done.stderr)

    def test_deep_nesting_fits_the_stack(self) -> None:
        self.write("deep.ink", "{" + "(" * 50_000 + "1" + ")" * 50_000 + "}\n")
        self.assert_as_on_linux("deep.ink", "--json", code=1)

    def test_a_save_is_noticed(self) -> None:
        with subprocess.Popen(
            ["timeout", "120", *WINDOWS, "Mon récit\\main.ink", "--watch"], cwd=self.here, env=ENV,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
        ) as watcher:  # fmt: skip
            assert watcher.stdout
            self.assertTrue(any("watching" in line for line in watcher.stdout))
            self.write("Mon récit/acts/one.ink", "== one\nMended.\n-> END\n")
            self.assertTrue(any("Mended." in line for line in watcher.stdout))
            watcher.terminate()

    def ask_server(self, program: list[str], file: str) -> object:
        client = {"name": "check", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        call = {"name": "explore_story", "arguments": {"file": file}}
        messages: list[dict[str, Any]] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ]
        with subprocess.Popen(
            ["timeout", "120", *program, "mcp"], cwd=self.here, env=ENV,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8",
        ) as server:  # fmt: skip
            assert server.stdin and server.stdout
            for message in messages:
                server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\r\n")
            server.stdin.flush()
            replies = map(json.loads, server.stdout)
            result = next(reply["result"] for reply in replies if reply.get("id") == 2)
            server.stdin.close()
        return result

    def test_the_mcp_server_answers_as_on_linux(self) -> None:
        for file, said in [(STORY, "division by zero"), ("./examples", "examples/lighthouse.ink")]:
            answer = self.ask_server(WINDOWS, file.replace("/", "\\"))
            self.assertIn(said, json.dumps(answer))
            self.assertEqual(answer, self.ask_server(LINUX, file))


if __name__ == "__main__":
    unittest.main()
