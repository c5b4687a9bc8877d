"""The `dejaspam` program."""

import gc
import os
import sys


def main() -> None:
    # The arrays are small, so BLAS's threads would cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Collecting as often as usual adds a fifth to the time of imports.
    sys.setswitchinterval(
        0.0003
    )  # A thread that is back from a kernel or a socket goes on this soon.
    try:
        _run()
    finally:
        gc.freeze()  # Nothing is worth collecting on the way out.


def _run() -> None:
    match sys.argv[1:]:
        case ["filter", "--list", name]:  # Loading the argument parser would double its time.
            from dejaspam.gateways import pipe

            sys.exit(pipe.run(name))
    from dejaspam.cli.program import run

    run()


if __name__ == "__main__":
    main()
