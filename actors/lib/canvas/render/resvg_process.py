"""A program: SVG on standard input, resvg's options as JSON in the argument, PNG on standard output."""

import json
import sys

import resvg_py

if __name__ == "__main__":
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(sys.stdin.buffer.read().decode(), **json.loads(sys.argv[1])))
