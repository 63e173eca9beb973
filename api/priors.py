"""The families of priors, under the short name `citezoo.priors`."""

from citezoo.models.priors import *  # noqa: F403
from citezoo.models.priors import __all__ as __all__
