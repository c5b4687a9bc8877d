"""The `dejaspam` program."""

import os
import sys


def main() -> None:
    # The arrays are small, so BLAS's threads would cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    match sys.argv[1:]:
        case ["filter", "--list", name]:  # Loading the argument parser would double its time.
            from dejaspam.gateways import pipe

            sys.exit(pipe.run(name))
    from dejaspam.cli.program import run

    run()


if __name__ == "__main__":
    main()
