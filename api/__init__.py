"""Topic models for documents that cite or link to each other.

Names are imported on first use, so that the command line starts without loading JAX.
"""

import warnings

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# In a notebook without ipywidgets, tqdm warns as it is imported, and then draws a good plain bar.
warnings.filterwarnings("ignore", "IProgress not found")
