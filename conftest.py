"""Settings for this repository's own tests. Collecting claims is the plugin's job."""

import os

from hypothesis import settings

pytest_plugins = ["pytester"]

# In the environment, so that it also reaches the commands that the tests start.
os.environ["POOLPROOF_RAISE_INTERNAL_ERRORS"] = "1"
# A hit would bypass the code under test. The cache's own tests enable it in a temporary directory.
os.environ["POOLPROOF_NO_CACHE"] = "1"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
