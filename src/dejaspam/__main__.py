"""The `dejaspam` program."""


def main() -> None:
    from dejaspam.cli.program import run

    run()


if __name__ == "__main__":
    main()
