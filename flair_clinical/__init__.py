"""Clinical free text to structured data, as a Flair plugin.

The public names are listed in `__init__.pyi`. Each is imported on first use, because importing Flair takes seconds and
corpus work does not need it.
"""

from importlib import import_module as _import_module

import lazy_loader as _lazy_loader

from .records.notebook import ShownInNotebooks as _ShownInNotebooks

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)

_ShownInNotebooks.draw = lambda value: _import_module(".display.notebook", __name__).html_of(value)
