"""A model over many records. Names are imported on first use: not every step needs Flair, or Polars."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
