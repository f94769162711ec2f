"""The dialect of vectors and matrices."""
