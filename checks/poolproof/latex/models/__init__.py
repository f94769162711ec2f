"""The dialect of models: lines with ∼ declare random variables, and other steps are claims about them."""
