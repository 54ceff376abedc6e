"""Every operation, found in the modules of this package."""

import importlib
import pkgutil
from typing import Any

from pagemill_shared import api
from pagemill_shared.api.operation import Operation

AnyOperation = Operation[..., Any, Any]

OPERATIONS: dict[str, AnyOperation] = {
    value.name: value
    for module in pkgutil.iter_modules(api.__path__)
    if module.name != "registry"
    for value in vars(importlib.import_module(f"{api.__name__}.{module.name}")).values()
    if isinstance(value, Operation)
}
