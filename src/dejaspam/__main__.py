"""The `dejaspam` program."""

import os


def main() -> None:
    # The arrays are small, so BLAS's threads would cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from dejaspam.cli.program import run

    run()


if __name__ == "__main__":
    main()
