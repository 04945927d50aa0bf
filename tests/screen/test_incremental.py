"""The forms for once, archive, guards and variables from a query, and a run with nothing new."""

from harness import target
from terminal import Screen
