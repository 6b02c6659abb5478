"""Find a recipe by its path or by the name of one that ships with Benchloom."""

from pathlib import Path

from ..core.errors import InputError

_FOLDER = Path(__file__).with_name("recipes")
_DEMO_POOL = "outputs/demo-sources"


def locate_recipe(recipe: str | Path) -> tuple[Path, Path]:
    """The recipe's file, and the folder that its paths are relative to."""
    path = Path(recipe)
    if path.is_file():
        return path, path.absolute().parent.resolve()
    shipped = {file.stem: file for file in sorted(_FOLDER.glob("*.yaml"))}
    if str(recipe) not in shipped:
        raise InputError(
            f"{recipe}: no such recipe. Give a YAML file (`benchloom init DATA` writes one) "
            f"or a shipped recipe: {', '.join(shipped)}."
        )
    return shipped[str(recipe)], Path.cwd()


def make_inputs(recipe_file: Path, base: Path) -> None:
    """`demo-pool` draws its own sources; other recipes need nothing."""
    if recipe_file == _FOLDER / "demo-pool.yaml":
        from ..stages.demo.pool import write_pool

        write_pool(base / _DEMO_POOL)
