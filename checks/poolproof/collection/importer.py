"""Imports a module by path, isolated from equally named modules in other directories."""

import site
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

_modules_by_directory: dict[Path, dict[str, ModuleType]] = {}
"""The modules imported from each directory. They are in `sys.modules` only within `expose_modules`."""


def import_path(path: Path) -> ModuleType:
    """Import the file at the absolute `path`, as a submodule if it is inside a package."""
    top_level, origin = _find_top_level(path)
    with expose_modules(path):
        if top_level.stem not in sys.modules:
            _execute_module(top_level.stem, origin)
        name_parts = path.relative_to(top_level.parent).with_suffix("").parts
        return import_module(".".join(name_parts).removesuffix(".__init__"))


def expose_modules(path: Path) -> AbstractContextManager[None]:
    """Within the block, the module at the absolute `path` and those beside it can be imported by name."""
    top_level, origin = _find_top_level(path)
    return _isolate_imports(top_level.parent, top_level.stem, origin)


def _find_top_level(path: Path) -> tuple[Path, Path]:
    """The outermost package of `path`, or `path` itself, and the file that defines it."""
    top_level = path
    while (top_level.parent / "__init__.py").exists():
        top_level = top_level.parent
    return top_level, top_level / "__init__.py" if top_level.is_dir() else top_level


def _execute_module(name: str, origin: Path) -> None:
    spec = spec_from_file_location(name, origin)
    if not spec or not spec.loader:
        raise ImportError(f"{origin} is not a Python file")
    sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise


@contextmanager
def _isolate_imports(directory: Path, name: str, origin: Path) -> Iterator[None]:
    """Make `directory` importable within the block, and hide a module `name` that is not from `origin`."""
    shadowed_modules = {}
    if name in sys.modules and not _is_loaded_from(sys.modules[name], origin):
        shadowed_modules = {key: sys.modules.pop(key) for key in list(sys.modules) if _get_root(key) == name}
    initial_names = set(sys.modules)
    local_modules = _modules_by_directory.setdefault(directory, {})
    sys.modules.update({key: module for key, module in local_modules.items() if key not in sys.modules})
    # Appended, so that a file such as numpy.py in `directory` does not shadow the installed package.
    sys.path.append(str(directory))
    # Cached bytecode can be stale after an edit within the resolution of its timestamp.
    dont_write_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.path.remove(str(directory))
        sys.dont_write_bytecode = dont_write_bytecode
        # The neighbours of an installed package are libraries, which must not be imported twice.
        new_names = set() if _is_site_directory(directory) else set(sys.modules) - initial_names
        for key in new_names:
            package = directory / _get_root(key)
            if any(_is_loaded_from(sys.modules[key], path) for path in (package, package.with_suffix(".py"))):
                local_modules[key] = sys.modules.pop(key)
        sys.modules.update(shadowed_modules)


def _is_site_directory(directory: Path) -> bool:
    site_directories = [*site.getsitepackages(), site.getusersitepackages()]
    return directory.resolve() in {Path(name).resolve() for name in site_directories}


def _get_root(module_name: str) -> str:
    return module_name.partition(".")[0]


def _is_loaded_from(module: ModuleType, path: Path) -> bool:
    return Path(getattr(module, "__file__", None) or "").is_relative_to(path)
