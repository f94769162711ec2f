"""The persistent result cache of `poolproof audit`."""
