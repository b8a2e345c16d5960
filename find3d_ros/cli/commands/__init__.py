"""One module per subcommand.

Each has a docstring, which is its help, `configure(parser)` and `run(args) -> int`. All of them are
imported for `--help`, so they import models and numerical libraries inside `run`.
"""
