"""The largest inputs that are accepted, under the name that the manual gives."""

from .records.limits import *  # noqa: F403
