"""The Python package of the build. Its tests are left out where it cannot be had."""

import sys

from support import BUILD

SITE = BUILD / "python/site"
sys.path.insert(0, str(SITE))

import swsearch  # noqa: E402, F401
