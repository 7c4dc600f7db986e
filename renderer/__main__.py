"""`python -m renderer` is `gxr`."""

from renderer.cli.main import command

if __name__ == "__main__":
    command()
