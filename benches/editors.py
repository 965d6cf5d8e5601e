"""How long the language server takes to answer, and how fast the npm package checks."""

import gzip
import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import data

ROOT = Path(__file__).resolve().parent.parent
Row = tuple[str, str, str]
FILE = {"uri": "untitled:bench"}

IN_NODE = """
const { Spec } = require(process.argv[1]);
const [spec, text] = [new Spec(process.argv[2]), require("fs").readFileSync(process.argv[3], "utf8")];
const rates = Array.from({ length: 5 }, () => {
  const start = performance.now();
  return (spec.checkAll(text).runs * 1000) / (performance.now() - start);
});
console.log(Math.max(...rates));
"""


def npm(rules: str, native: Path) -> Iterator[Row]:
    command = ["node", "-e", IN_NODE, str(ROOT / "js"), rules, str(native)]
    rate = round(float(subprocess.check_output(command)), -3)
    yield "The npm package, the native runs from text", f"{rate:,.0f} runs a second", "20,000"
    size = len(gzip.compress((ROOT / "js/dist/trajc.wasm").read_bytes()))
    yield "Its WebAssembly, with gzip", f"{size / 1e6:.1f} MB", "1.5 MB"


def send(to: IO[bytes], method: str, params: dict[str, Any], **more: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | more).encode()
    to.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    to.flush()


def receive(source: IO[bytes]) -> Any:
    length = int(source.readline().split()[1])
    source.readline()
    return json.loads(source.read(length))


def language_server(trajc: Path) -> Iterator[Row]:
    """Each turn types a letter, and asks twice, while `lint` works on the turn before."""
    rules = data.order_rules(100)
    times: dict[str, list[float]] = {"diagnostics": [], "completion": [], "hover": []}
    with subprocess.Popen([trajc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"capabilities": {}}, id=0)
        receive(server.stdout)
        send(server.stdin, "initialized", {})
        for version in range(100):
            text, start = f"never a{'b' * version}\n{rules}", time.perf_counter()
            file = FILE | {"version": version}
            change = {"textDocument": file, "contentChanges": [{"text": text}]}
            send(server.stdin, "textDocument/didChange", change)
            while receive(server.stdout)["params"]["version"] != version:
                pass
            times["diagnostics"].append(time.perf_counter() - start)
            for question in ("completion", "hover"):
                at = {"textDocument": FILE, "position": {"line": 50, "character": 2}}
                start = time.perf_counter()
                send(server.stdin, f"textDocument/{question}", at, id=1)
                while not receive(server.stdout).get("id"):
                    pass
                times[question].append(time.perf_counter() - start)
        server.kill()
    for work, taken in times.items():
        cuts = statistics.quantiles(taken, n=20)
        measured = f"{cuts[9] * 1000:.1f} ms, and 95% within {cuts[18] * 1000:.1f}"
        yield f"The language server's {work}, for 100 rules", measured, "50 ms"
