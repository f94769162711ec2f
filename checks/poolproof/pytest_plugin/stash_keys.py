"""Keys of the values that the plugin stores in the stashes of pytest's config and nodes."""

from pathlib import Path
from typing import NamedTuple

import pytest

from poolproof.settings import Settings


class ItemIdentity(NamedTuple):
    key: tuple[Path, int | str]
    """Equal for items that check the same claim or document step."""
    is_fallback: bool
    """Whether to prefer an equal item: that of the claim's own module, or of the step's main document."""


KIND_PROPERTY = "poolproof_kind"
"""A name in `user_properties`, which reach the controller from xdist workers, unlike a stash."""
SETTINGS_KEY = pytest.StashKey[Settings]()
IDENTITY_KEY = pytest.StashKey[ItemIdentity]()
IS_CHECKED_KEY = pytest.StashKey[bool]()
"""Whether an item's verdict counts towards `min-checked`."""
IS_COLLECTED_KEY = pytest.StashKey[bool]()
"""Whether a module's claims have been collected."""
