"""`python runners/closed_loop.py --agent diffwam --scenario orbit` is `flyproof run` with those options."""

import sys

if __name__ == "__main__":
    # Python puts this folder first on the path, where its modules would shadow others of the same name.
    if not sys.flags.safe_path and __spec__ is None:
        del sys.path[0]
    try:
        from flyproof.cli.main import main
    except ModuleNotFoundError as error:
        print(
            f"This Python has no {error.name}: set Flyproof up as its README says, then use .venv's.", file=sys.stderr
        )
        sys.exit(2)
    main(["run", *sys.argv[1:]])
