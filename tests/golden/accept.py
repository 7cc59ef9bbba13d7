"""Accepts the tracer's present results as the golden ones, and lays the changed ones out beside the old."""

from pathlib import Path

from tests.golden.cases import CASES, FOLDER, expected, golden_of

REPORT = Path("reports/goldens")


def main():
    REPORT.mkdir(parents=True, exist_ok=True)
    rows = []
    for name, make in CASES.items():
        svg, old = make(), expected(name)
        suffix, content = golden_of(svg)
        before, after = REPORT / f"{name}.old.svg", REPORT / f"{name}.svg"
        if (suffix, content) != old:
            before.unlink(missing_ok=True)
            # The picture behind a digest is known only if an earlier run left it here.
            known = old[1] if old and old[0] == ".svg" else after.read_bytes() if after.exists() else b""
            if golden_of(known) == old:
                before.write_bytes(known)
            for file in (FOLDER / "expected").glob(f"{name}.*"):
                file.unlink()
            (FOLDER / "expected" / f"{name}{suffix}").write_bytes(content)
            rows.append(f'<h2>{name}</h2><img width="48%" src="{before.name}"> <img width="48%" src="{after.name}">')
            print(f"{name}: now {len(svg)} bytes")
        after.write_bytes(svg)
    (REPORT / "index.html").write_text("\n".join(rows))
    print(f"{len(rows)} changed. Compare them in {REPORT / 'index.html'} before you commit.")


if __name__ == "__main__":
    main()
